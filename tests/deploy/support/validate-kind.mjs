// Checks the object on standard input against its kind's published schema.
import { readFileSync } from "node:fs";

const PACKAGES = {
  "gateway.networking.k8s.io": "gateway-api",
  "keda.sh": "keda",
  "monitoring.coreos.com": "prometheus-operator",
};

// The validators pass over fields that they do not know, so each that they never look at is a fault.
const unread = new Set();

function watched(value, path) {
  if (typeof value !== "object" || value === null) return value;
  const copy = Array.isArray(value) ? [] : {};
  for (const [key, inner] of Object.entries(value)) {
    unread.add(`${path}/${key}`);
    copy[key] = watched(inner, `${path}/${key}`);
  }
  const get = (target, key) => {
    unread.delete(`${path}/${String(key)}`);
    return target[key];
  };
  return new Proxy(copy, { get });
}

const { apiVersion, kind, metadata, spec } = JSON.parse(readFileSync(0, "utf8"));
const folder = `${process.env.STOA_TEST_SCHEMAS}/node_modules/@kubernetes-models`;
const models = await import(`${folder}/${PACKAGES[apiVersion.split("/")[0]]}/${apiVersion}/${kind}.js`);
const model = new models[kind]({ metadata });
model.spec = watched(spec, "/spec");
model.validate();
if (unread.size > 0) throw new Error(`unknown fields: ${[...unread].join(", ")}`);
