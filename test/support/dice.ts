/** Random choices that a seed fixes. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  random() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  }

  chance = (odds) => this.random() < odds;
  oneOf = (choices) => choices[Math.floor(this.random() * choices.length)];
}
