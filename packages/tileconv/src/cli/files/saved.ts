import * as v from "valibot";

/** Checks a file that an earlier command wrote. `expected` says which, for when it is something else. */
export function checkSaved<Schema extends v.GenericSchema>(
  schema: Schema,
  json: unknown,
  expected: string,
): v.InferOutput<Schema> {
  const versioned = v.safeParse(v.object({ formatVersion: v.number() }), json);
  if (!versioned.success) throw new TypeError(`it has no formatVersion, so it is not ${expected}`);
  const { formatVersion } = versioned.output;
  if (formatVersion !== 1) throw new RangeError(`its formatVersion is ${formatVersion}, and this release reads only 1`);
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const fault = issue.input === undefined ? "is missing" : `must be ${issue.expected ?? "finite"}`;
  throw new TypeError(`it is not ${expected}: ${v.getDotPath(issue)?.slice(0, 100)} ${fault}`);
}
