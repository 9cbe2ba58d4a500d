/** A growing little-endian byte buffer. */
export class ByteWriter {
  private buffer = new Uint8Array(1024);
  length = 0;

  byte(value: number): void {
    if (this.length === this.buffer.length) this.reserve(1);
    this.buffer[this.length++] = value;
  }

  bytes(values: readonly number[]): void {
    for (let i = 0; i < values.length; i++) this.byte(values[i]);
  }

  append(other: ByteWriter): void {
    this.reserve(other.length);
    this.buffer.set(other.view(), this.length);
    this.length += other.length;
  }

  int32(value: number): void {
    this.reserve(4);
    this.length += 4;
    this.patchInt32(this.length - 4, value);
  }

  patchInt32(at: number, value: number): void {
    for (let i = 0; i < 4; i++) this.buffer[at + i] = value >> (8 * i);
  }

  /** What has been written, without a copy. */
  view(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
