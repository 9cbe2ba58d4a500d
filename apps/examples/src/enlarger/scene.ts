function repeated(count: number, draw: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => draw(index)).join("");
}

/** A sailing boat at sunset: gradients, curves, slanted edges and thin lines, which enlarging tends to blur. */
export function sceneSvg(): string {
  const rays = repeated(18, (i) => `<path d="M150 30v-9" transform="rotate(${20 * i} 150 52)"/>`);
  const waves = repeated(5, (i) => `<path d="M${-9 * i} ${104 + 9 * i}${"q6 -4 12 0t12 0".repeat(10)}"/>`);
  const birds = repeated(3, (i) => `<path d="M${18 + 17 * i} ${20 + 9 * (i % 2)}q4 -5 7 0q3 -5 7 0"/>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="192" height="144">
    <linearGradient id="sky" x2="0" y2="1"><stop stop-color="#3d7cc9"/><stop offset="1" stop-color="#ffc78a"/></linearGradient>
    <rect width="192" height="98" fill="url(#sky)"/>
    <circle cx="150" cy="52" r="17" fill="#ffe27a"/>
    <g stroke="#fff1b8" stroke-width="1.5">${rays}</g>
    <path d="M0 98L26 58 44 80 58 66 90 98zM120 98l30 -17 16 8 26 -19v28z" fill="#4a4470"/>
    <rect y="98" width="192" height="46" fill="#17507f"/>
    <g fill="none" stroke="#8fd0ee">${waves}</g>
    <g fill="none" stroke="#1b2430" stroke-width="1.2">${birds}<path d="M96 32v78"/></g>
    <path d="M98 36q28 30 28 66H98z" fill="#fffaf0"/>
    <path d="M94 44L68 102h26z" fill="#e4572e"/>
    <path d="M64 107h68l-12 14H74z" fill="#5b2c1a"/>
  </svg>`;
}
