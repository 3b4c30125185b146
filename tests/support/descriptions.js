// Holds the stand-ins, and the requests made of them, to what the real services publish: GitHub's OpenAPI
// description and Cloud Storage's discovery document. `./dev test` puts both in the folder DESCRIPTIONS.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const documents = {};
const read = (name) => (documents[name] ??= JSON.parse(readFileSync(join(process.env.DESCRIPTIONS, name))));

/** How a value departs from a schema. A stand-in may leave out what Prowlight does not read. */
function departures(value, given, resolve, path = "reply") {
  const schema = resolve(given);
  const choices = schema.anyOf ?? schema.oneOf;
  if (value === undefined || (value === null && schema.nullable)) return [];
  if (choices) return choices.map((choice) => departures(value, choice, resolve, path)).sort((a, b) => a.length - b.length)[0];
  if (schema.enum && !schema.enum.includes(value)) return [`${path} cannot be ${value}`];
  const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (schema.type && type !== schema.type.replace("integer", "number")) return [`${path} is ${type}, not ${schema.type}`];
  if (type === "array") return value.flatMap((item) => departures(item, schema.items, resolve, `${path}[]`));
  if (type !== "object") return [];
  return Object.entries(value).flatMap(([key, field]) =>
    schema.properties?.[key] ? departures(field, schema.properties[key], resolve, `${path}.${key}`) : [`${path}.${key} is no field`],
  );
}

/** `parameters` maps each name to its schema. */
function queryDepartures(url, parameters) {
  return [...url.searchParams].flatMap(([name, value]) => {
    if (!parameters[name]) return [`${name} is no parameter`];
    return parameters[name].enum?.includes(value) === false ? [`${name} cannot be ${value}`] : [];
  });
}

const fits = (template, url) => new RegExp(`^${template.replace("{path}", ".+").replace(/\{\w+\}/g, "[^/]+")}$`).test(url.pathname);

export function againstGitHub(url, reply) {
  // Sippy shares the server, and GitHub's links to further pages are to be followed as they are.
  if (/^\/(api|repositories)\//.test(url.pathname)) return [];
  const api = read("api.github.com.json");
  const resolve = (node) => node.$ref?.split("/").slice(1).reduce((parent, key) => parent[key], api) ?? node;
  const operation = Object.entries(api.paths).find(([template, methods]) => methods.get && fits(template, url))?.[1].get;
  if (!operation) return ["there is no such path"];
  const parameters = Object.fromEntries(operation.parameters.map(resolve).map(({ name, schema }) => [name, schema]));
  // A log is a redirect.
  const schema = resolve(operation.responses[200] ?? {}).content?.["application/json"].schema ?? {};
  return [...queryDepartures(url, parameters), ...departures(reply, schema, resolve)];
}

export function againstStorage(url, reply) {
  // The XML API has no discovery document.
  if (!url.pathname.startsWith("/storage/")) return [];
  const api = read("storage.v1.json");
  const resolve = (node) => api.schemas[node.$ref] ?? node;
  const methods = Object.values(api.resources.objects.methods);
  const method = methods.find(({ httpMethod, path }) => httpMethod === "GET" && fits(api.basePath + path, url));
  if (!method) return ["there is no such path"];
  const alt = method.supportsMediaDownload ? { enum: ["json", "media"] } : api.parameters.alt;
  const known = { ...api.schemas.Objects.properties, ...api.schemas.Object.properties };
  const fields = url.searchParams.get("fields")?.match(/\w+/g) ?? [];
  return [
    ...queryDepartures(url, { ...api.parameters, ...method.parameters, alt }),
    ...fields.filter((name) => !known[name]).map((name) => `${name} is no field`),
    ...departures(reply, method.response, resolve),
  ];
}
