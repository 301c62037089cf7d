import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);

/** A self-signed certificate and its key, made afresh so that the repository holds no private key. */
export function selfSigned(commonName) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const ed25519 = sequence(der(0x06, [43, 101, 112]));
  const name = sequence(der(0x31, sequence(der(0x06, [85, 4, 3]), der(0x0c, commonName))));
  const validity = sequence(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z"));
  const body = sequence(
    der(0x02, [1]),
    ed25519,
    name,
    validity,
    name,
    publicKey.export({ type: "spki", format: "der" }),
  );
  const certificate = new X509Certificate(sequence(body, ed25519, der(0x03, [0], sign(null, body, privateKey))));
  return { cert: certificate.toString(), key: privateKey.export({ type: "pkcs8", format: "pem" }) };
}
