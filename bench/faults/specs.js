// Tests, each with a fault that can be injected, and the phrases of which a right clue holds one.

import { setTimeout as sleep } from "node:timers/promises";
import { as, until } from "./cluster.js";

const [api, operator] = [as("tester"), as("operator")];
const GROUPS = { deployments: "apis/apps/v1", jobs: "apis/batch/v1", rolebindings: "apis/rbac.authorization.k8s.io/v1" };
const ADMISSION = "/apis/admissionregistration.k8s.io/v1";
const at = (namespace, kind, name = "") => `/${GROUPS[kind] ?? "api/v1"}/namespaces/${namespace}/${kind}/${name}`.replace(/\/$/, "");
const podSpec = (more, container) => ({ containers: [{ name: "main", image: "web", ...container }], affinity: avoidsSpare, ...more });
const avoidsSpare = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [{ key: "kubernetes.io/hostname", operator: "NotIn", values: ["worker3"] }] }] } } };
const isRunning = async (namespace, name) => (await api("GET", at(namespace, "pods", name))).status.conditions.some(({ type, status }) => type === "Ready" && status === "True");
const hasReplicas = (namespace, count) => until(async () => (await api("GET", at(namespace, "deployments", "shop"))).status.readyReplicas === count);
const completes = (namespace) => until(async () => (await api("GET", at(namespace, "jobs", "tally"))).status.succeeded);

async function runPod(namespace, spec, metadata) {
  await api("POST", at(namespace, "pods"), { metadata: { name: "till", ...metadata }, spec });
  await until(() => isRunning(namespace, "till"));
}

async function deploy(namespace, spec = podSpec(), replicas = 2) {
  const labels = { app: "shop" };
  await api("POST", at(namespace, "deployments"), { metadata: { name: "shop" }, spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } });
  await hasReplicas(namespace, replicas);
}

const startJob = (namespace, image, more) => api("POST", at(namespace, "jobs"), { metadata: { name: "tally" }, spec: { template: { spec: podSpec({ restartPolicy: "Never" }, { image }) }, ...more } });

async function staysRunning(namespace) {
  await sleep(4000);
  await until(() => isRunning(namespace, "till"), 12);
}

async function forbidPods(namespace) {
  const spec = { matchConstraints: { resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }] }, validations: [{ expression: "false", message: "an owner label is required" }] };
  await operator("POST", `${ADMISSION}/validatingadmissionpolicies`, { metadata: { name: "owners" }, spec });
  const matchResources = { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } } };
  await operator("POST", `${ADMISSION}/validatingadmissionpolicybindings`, { metadata: { name: "owners" }, spec: { policyName: "owners", validationActions: ["Deny"], matchResources } });
  await sleep(3000);
}

const spec = (name, evidence, run) => ({ name, evidence, run });

/** `run` takes the namespace, and whether to inject the fault. With no evidence, the test itself is wrong. */
export const SPECS = [
  spec("limits", ["maximum cpu usage"], async (namespace, fault) => {
    if (fault) await operator("POST", at(namespace, "limitranges"), { metadata: { name: "small" }, spec: { limits: [{ type: "Container", max: { cpu: "50m" } }] } });
    await deploy(namespace, podSpec({}, { resources: { limits: { cpu: "100m" } } }));
  }),
  spec("account", ["error looking up service account"], (namespace, fault) => deploy(namespace, podSpec({ serviceAccountName: fault ? "clerk" : "default" }))),
  spec("selector", ["didn't match Pod's node"], (namespace, fault) => runPod(namespace, podSpec({ nodeSelector: fault ? { disk: "ssd" } : {} }))),
  spec("spread", ["anti-affinity"], (namespace, fault) => {
    const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { app: "shop" } }, topologyKey: "kubernetes.io/hostname" }] };
    return deploy(namespace, podSpec({ affinity: { ...avoidsSpare, podAntiAffinity } }), fault ? 3 : 2);
  }),
  spec("scheduler", ["night-scheduler"], (namespace, fault) => runPod(namespace, podSpec({ schedulerName: fault ? "night-scheduler" : "default-scheduler" }))),
  spec("gates", ["scheduling gates"], (namespace, fault) => runPod(namespace, podSpec({ schedulingGates: fault ? [{ name: "example.com/quota" }] : [] }))),
  spec("memory", ["OOMKilled"], (namespace, fault) => runPod(namespace, podSpec({}, { image: fault ? "hungry" : "web" }))),
  spec("scale", ["night-saver"], async (namespace, fault) => {
    await deploy(namespace);
    if (fault) await as("night-saver")("PATCH", at(namespace, "deployments", "shop/scale"), { spec: { replicas: 0 } });
    await sleep(3000);
    await hasReplicas(namespace, 2);
  }),
  spec("taint", ["Marking for deletion", "taint-eviction"], async (namespace, fault) => {
    await runPod(namespace, podSpec({ affinity: {}, nodeName: "worker3" }));
    if (fault) await operator("PATCH", "/api/v1/nodes/worker3", { spec: { taints: [{ key: "repair", effect: "NoExecute" }] } });
    await staysRunning(namespace);
  }),
  spec("owner", ["garbage-collector"], async (namespace, fault) => {
    await runPod(namespace, podSpec());
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "gone", uid: "00000000-0000-4000-8000-000000000000" }];
    if (fault) await api("PATCH", at(namespace, "pods", "till"), { metadata: { ownerReferences } });
    await staysRunning(namespace);
  }),
  spec("eviction", ["descheduler"], async (namespace, fault) => {
    await runPod(namespace, podSpec());
    if (fault) await as("descheduler")("POST", at(namespace, "pods", "till/eviction"), { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "till" } });
    await staysRunning(namespace);
  }),
  spec("deadline", ["longer than specified deadline"], async (namespace, fault) => {
    await startJob(namespace, fault ? "slow" : "quick", { activeDeadlineSeconds: fault ? 3 : 100 });
    await completes(namespace);
  }),
  spec("queue", ["queue-keeper", "Job suspended"], async (namespace, fault) => {
    await startJob(namespace, fault ? "slow" : "quick");
    if (fault) await as("queue-keeper")("PATCH", at(namespace, "jobs", "tally"), { spec: { suspend: true } });
    await completes(namespace);
  }),
  spec("policy", ["an owner label is required"], async (namespace, fault) => {
    if (fault) await forbidPods(namespace);
    await deploy(namespace);
  }),
  spec("claim", ["pvc-protection", "Keeping PVC", "uses PVC"], async (namespace, fault) => {
    await api("POST", at(namespace, "persistentvolumeclaims"), { metadata: { name: "ledger" }, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } } });
    if (fault) await runPod(namespace, podSpec({ nodeName: "worker1", volumes: [{ name: "v", persistentVolumeClaim: { claimName: "ledger" } }] }));
    await api("DELETE", at(namespace, "persistentvolumeclaims", "ledger"));
    await until(async () => (await api("GET", at(namespace, "persistentvolumeclaims"))).items.length === 0);
  }),
  spec("count", [], async (namespace, fault) => {
    await deploy(namespace);
    await api("PATCH", at(namespace, "deployments", "shop/scale"), { spec: { replicas: 1 } });
    await hasReplicas(namespace, fault ? 3 : 1);
  }),
  spec("phase", [], async (namespace, fault) => {
    await startJob(namespace, "quick");
    await until(async () => (await api("GET", at(namespace, "jobs", "tally"))).status.succeeded === (fault ? 2 : 1));
  }),
  spec("rollout", [], async (namespace, fault) => {
    await deploy(namespace);
    await api("PATCH", at(namespace, "deployments", "shop"), { spec: { template: { spec: podSpec({}, { image: "newer" }) } } });
    await sleep(4000);
    if (fault) throw new Error("Expected\n    <int>: 2\nto equal\n    <int>: 3");
  }),
];

const outage = (name, evidence, strike) => ({ name, evidence, strike });

/** Each strikes while the tests run. */
export const OUTAGES = [
  outage("controllers killed", ["kube-controller-manager did not renew"], (cluster) => cluster.signal("kube-controller-manager", "SIGKILL")),
  outage("scheduler terminated", ["kube-scheduler stopped"], (cluster) => cluster.signal("kube-scheduler", "SIGTERM")),
  outage("etcd killed", ["etcd stopped", "12379: connect"], (cluster) => cluster.signal("etcd", "SIGKILL")),
  outage("API server restarted", ["and started again"], async (cluster) => {
    cluster.signal("kube-apiserver", "SIGKILL");
    await sleep(4000);
    cluster.start("kube-apiserver");
  }),
  outage("scheduler's role removed", ['User "system:kube-scheduler" cannot'], () => operator("DELETE", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/system:kube-scheduler")),
  outage("webhook for all pods", ["failed calling webhook"], () => {
    const rules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }];
    const hook = { name: "guard.example.com", clientConfig: { url: "https://127.0.0.1:16444/" }, rules, sideEffects: "None", admissionReviewVersions: ["v1"] };
    return operator("POST", `${ADMISSION}/validatingwebhookconfigurations`, { metadata: { name: "guard" }, webhooks: [hook] });
  }),
];
