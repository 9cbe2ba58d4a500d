import { NONE } from "../language/ir.js";
import { type Address, type Assembler, type Operand, POOL, plainForm, RSP, type VectorForm } from "./assembler.js";
import { opcodes } from "./opcodes.js";
import { NEVER } from "./uses.js";

export interface RegisterSetting {
  readonly out: Assembler;
  readonly vectorBytes: number;
  readonly constants: ReadonlyMap<number, number>;
  /** The offset in the module's pool of a vector with these bits in every lane. */
  readonly poolOffset: (bits: number) => number;
  readonly vectorEnds: Int32Array;
  /** Where vectors are spilled, from `rsp` up. */
  readonly spillOffsetBytes: number;
}

/** Tracks which vector is in which register as code is emitted, and moves vectors to and from memory. */
export class Registers {
  /** The step being emitted. */
  position = 0;
  readonly vectorIn: Int32Array;
  readonly registerOf: Int8Array;
  /** The register that a vector should return to, so that a loop's end finds it where its start left it. */
  readonly homeOf: Int8Array;
  readonly nextUse: Int32Array;
  readonly isConstant: Uint8Array;
  /** Whether the vector's present value is in its stack slot, or in the pool. */
  readonly isInMemory: Uint8Array;
  /** A bit for each register that the step being emitted must not lose. */
  pinned = 0;
  private readonly slotOf: Int32Array;
  private readonly slotOwners: number[] = [];
  private readonly form: VectorForm;

  constructor(private readonly setting: RegisterSetting) {
    const count = setting.vectorEnds.length;
    this.vectorIn = new Int32Array(setting.vectorBytes === 64 ? 32 : 16).fill(NONE);
    this.registerOf = new Int8Array(count).fill(NONE);
    this.homeOf = new Int8Array(count).fill(NONE);
    this.nextUse = new Int32Array(count);
    this.slotOf = new Int32Array(count).fill(NONE);
    this.isConstant = new Uint8Array(count);
    for (const vector of setting.constants.keys()) this.isConstant[vector] = 1;
    this.isInMemory = this.isConstant.slice();
    this.form = plainForm(setting.vectorBytes);
  }

  get frameBytes(): number {
    return this.setting.spillOffsetBytes + this.slotOwners.length * this.setting.vectorBytes;
  }

  isHeld(vector: number): boolean {
    return vector >= 0 && this.registerOf[vector] !== NONE;
  }

  pin(vector: number): void {
    if (this.isHeld(vector)) this.pinned |= 1 << this.registerOf[vector];
  }

  /** Where the vector can be read without moving it. */
  operand(vector: number): Operand {
    return this.isHeld(vector) ? this.registerOf[vector] : this.memoryOf(vector);
  }

  /** Brings the vector into a register and pins it. */
  fetch(vector: number): number {
    if (!this.isHeld(vector)) this.load(vector, this.take(this.homeOf[vector]));
    this.pin(vector);
    return this.registerOf[vector];
  }

  load(vector: number, register: number): void {
    this.copyTo(register, vector);
    this.release(vector);
    this.bind(vector, register);
  }

  /** Writes the vector's value to a register, without recording that it is there. */
  copyTo(register: number, vector: number): void {
    const { out, constants } = this.setting;
    if (constants.get(vector) === 0) out.vector(opcodes.vxorps, plainForm(16), register, register, register);
    else out.vector(opcodes.vmovaps, this.form, register, 0, this.operand(vector));
  }

  freeRegister(): number {
    const { vectorIn, pinned } = this;
    for (let register = 0; register < vectorIn.length; register++) {
      if (vectorIn[register] === NONE && (pinned & (1 << register)) === 0) return register;
    }
    return NONE;
  }

  /** An empty register. If there is none, a constant gives way, or else the vector whose next use is furthest off. */
  take(preferred: number): number {
    const { vectorIn, pinned } = this;
    if (preferred !== NONE && vectorIn[preferred] === NONE && (pinned & (1 << preferred)) === 0) return preferred;
    const free = this.freeRegister();
    if (free !== NONE) return free;
    let victim = NONE;
    let furthest = -1;
    for (let register = 0; register < vectorIn.length; register++) {
      if (pinned & (1 << register)) continue;
      const distance = this.nextUse[vectorIn[register]] + this.isConstant[vectorIn[register]] * NEVER;
      if (distance <= furthest) continue;
      victim = register;
      furthest = distance;
    }
    this.evict(vectorIn[victim]);
    return victim;
  }

  /** Records a new value of the vector. */
  define(vector: number, register: number, nextUse: number): void {
    this.release(vector);
    this.bind(vector, register);
    this.isInMemory[vector] = 0;
    this.setNextUse(vector, nextUse);
  }

  setNextUse(vector: number, nextUse: number): void {
    if (vector < 0) return;
    this.nextUse[vector] = nextUse;
    if (nextUse === NEVER) this.release(vector);
  }

  /** Makes sure that memory holds the vector's value. */
  save(vector: number): void {
    if (this.isInMemory[vector]) return;
    this.setting.out.vector(opcodes.vmovupsStore, this.form, this.registerOf[vector], 0, this.memoryOf(vector));
    this.isInMemory[vector] = 1;
  }

  evict(vector: number): void {
    this.save(vector);
    this.release(vector);
  }

  release(vector: number): void {
    if (!this.isHeld(vector)) return;
    this.vectorIn[this.registerOf[vector]] = NONE;
    this.registerOf[vector] = NONE;
  }

  private bind(vector: number, register: number): void {
    this.vectorIn[register] = vector;
    this.registerOf[vector] = register;
  }

  private memoryOf(vector: number): Address {
    const { constants, poolOffset, vectorEnds, spillOffsetBytes, vectorBytes } = this.setting;
    if (this.isConstant[vector]) return { base: POOL, displacement: poolOffset(constants.get(vector) ?? 0) };
    if (this.slotOf[vector] === NONE) {
      const vacant = this.slotOwners.findIndex((owner) => vectorEnds[owner] < this.position);
      this.slotOf[vector] = vacant < 0 ? this.slotOwners.length : vacant;
      this.slotOwners[this.slotOf[vector]] = vector;
    }
    return { base: RSP, displacement: spillOffsetBytes + this.slotOf[vector] * vectorBytes };
  }
}
