export const whole = (count: number): string => Math.round(count).toLocaleString("en-US");

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export const signedPercent = (share: number): string => `${share < 0 ? "−" : "+"}${percent(Math.abs(share))}`;
