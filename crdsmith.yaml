# yaml-language-server: $schema=schemas/crdsmith.schema.json
kubernetes: "1.30"
crds: crds
fixtures: test/fixtures
output:
  crds: out/crds
  helm: out/helm
  models: out/models

domains:
  - name: karpenter.k8s.aws
    labels:
      - name: capacity-reservation-type
        except: [NodeOverlay]
        values: [default, capacity-block]
      - name: capacity-reservation-id
        except: [NodeOverlay]
      - ec2nodeclass
      - name: instance-encryption-in-transit-supported
        values: ["true", "false"]
      - instance-category
      - instance-hypervisor
      - instance-family
      - { name: instance-generation, type: integer }
      - { name: instance-local-nvme, type: integer }
      - instance-size
      - { name: instance-cpu, type: integer }
      - instance-cpu-manufacturer
      - { name: instance-cpu-sustained-clock-speed-mhz, type: integer }
      - { name: instance-memory, type: integer }
      - { name: instance-ebs-bandwidth, type: integer }
      - { name: instance-network-bandwidth, type: integer }
      - instance-gpu-name
      - instance-gpu-manufacturer
      - { name: instance-gpu-count, type: integer }
      - { name: instance-gpu-memory, type: integer }
      - instance-accelerator-name
      - instance-accelerator-manufacturer
      - { name: instance-accelerator-count, type: integer }
      - name: instance-capability-flex
        values: ["true", "false"]

rules:
  - kinds: [NodeClaim]
    path: spec
    immutable: true
  - kinds: [NodeClaim]
    path: status.nodeName
    immutable: onceSet
  - kinds: [NodePool]
    path: spec.template.spec.taints
    uniqueBy: [key, effect]
  - kinds: [NodeOverlay]
    path: spec
    atMostOneOf: [price, priceAdjustment]
    message: give price or priceAdjustment, not both
