// A real control plane on loopback. A loop that posts statuses stands in for the kubelets, so no container runs.

import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [API_PORT, ETCD] = [16443, "http://127.0.0.1:12379"];
const NODES = ["worker1", "worker2", "worker3"];
const MASTERS = ["tester", "operator", "descheduler", "night-saver", "queue-keeper", "system:node:worker"];
const CONTROLLERS = ["system:kube-scheduler", "system:kube-controller-manager"];
const AUDIT = { apiVersion: "audit.k8s.io/v1", kind: "Policy", omitStages: ["RequestReceived"], rules: [{ level: "None", users: ["system:node:worker", "system:apiserver"], verbs: ["get", "list"] }, { level: "Metadata" }] };

/** Calls the API as a user. It fails with the server's message. */
export const as = (user) => (method, path, body) =>
  new Promise((resolve, reject) => {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const agent = user.startsWith("system:node") ? "kubelet/v1" : "client/v1";
    const headers = { authorization: `Bearer ${user}`, "content-type": type, "user-agent": agent };
    const sent = request({ host: "127.0.0.1", port: API_PORT, method, path, headers, rejectUnauthorized: false, timeout: 5000 }, async (reply) => {
      const text = Buffer.concat(await reply.toArray().catch(() => [])).toString();
      const value = text.startsWith("{") ? JSON.parse(text) : {};
      if (reply.statusCode < 300) resolve(value);
      else reject(new Error(value.message));
    });
    sent.on("error", reject).on("timeout", () => sent.destroy(new Error("no answer")));
    sent.end(body && JSON.stringify(body));
  });

export async function until(isDone, seconds = 25) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(500)) {
    if (await isDone().catch(() => false)) return;
  }
  throw new Error("timed out waiting for the condition");
}

function commands(work, logs, verbosity) {
  const file = (name, text) => (writeFileSync(join(work, name), text), join(work, name));
  const key = file("key.pem", generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }));
  const tokens = [...MASTERS.map((user) => `${user},${user},1,system:masters`), ...CONTROLLERS.map((user) => `${user},${user},2,none`)];
  const client = (name) => {
    const clusters = [{ name: "c", cluster: { server: `https://127.0.0.1:${API_PORT}`, "insecure-skip-tls-verify": true } }];
    const config = { clusters, users: [{ name: "u", user: { token: `system:${name}` } }], contexts: [{ name: "x", context: { cluster: "c", user: "u" } }], "current-context": "x" };
    return [`--kubeconfig=${file(name, JSON.stringify(config))}`, "--secure-port=0", `-v=${verbosity}`];
  };
  return {
    etcd: [`--data-dir=${work}/etcd`, `--listen-client-urls=${ETCD}`, `--advertise-client-urls=${ETCD}`, "--listen-peer-urls=http://127.0.0.1:12380", "--logger=zap"],
    "kube-apiserver": [
      ...[`--etcd-servers=${ETCD}`, `--cert-dir=${work}`, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", `--secure-port=${API_PORT}`, "--endpoint-reconciler-type=none"],
      ...[`--service-account-key-file=${key}`, `--service-account-signing-key-file=${key}`, "--service-account-issuer=test", "--service-cluster-ip-range=10.96.0.0/24"],
      ...[`--token-auth-file=${file("tokens", tokens.join("\n"))}`, "--authorization-mode=RBAC", "-v=2"],
      ...[`--audit-policy-file=${file("audit", JSON.stringify(AUDIT))}`, `--audit-log-path=${logs}/audit.log`],
    ],
    "kube-controller-manager": [...client("kube-controller-manager"), "--use-service-account-credentials", `--service-account-private-key-file=${key}`],
    "kube-scheduler": client("kube-scheduler"),
  };
}

/** What a kubelet would say of a pod. An image named `hungry` runs out of memory. */
function statusOf({ spec }) {
  const isHungry = spec.containers[0].image === "hungry";
  const phase = spec.restartPolicy === "Never" && spec.containers[0].image === "quick" ? "Succeeded" : "Running";
  const crashed = { state: { waiting: { reason: "CrashLoopBackOff", message: "back-off 20s restarting failed container" } }, lastState: { terminated: { exitCode: 137, reason: "OOMKilled" } } };
  const states = isHungry ? crashed : { state: phase === "Running" ? { running: {} } : { terminated: { exitCode: 0, reason: "Completed" } } };
  const ready = !isHungry && phase === "Running";
  const condition = { type: "Ready", status: ready ? "True" : "False", reason: phase === "Succeeded" ? "PodCompleted" : "", lastTransitionTime: new Date() };
  return { phase, conditions: [condition], containerStatuses: [{ name: "main", image: spec.containers[0].image, imageID: "", ready, restartCount: 0, ...states }] };
}

async function playKubelets(isOver) {
  const api = as("system:node:worker");
  const room = { cpu: "8", memory: "16Gi", pods: "110" };
  for (const name of NODES) await api("POST", "/api/v1/nodes", { metadata: { name, labels: { "kubernetes.io/hostname": name } } });
  const round = async (count) => {
    const status = { capacity: room, allocatable: room, conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: new Date() }] };
    if (count % 10 === 0) for (const name of NODES) await api("PATCH", `/api/v1/nodes/${name}/status`, { status });
    for (const pod of (await api("GET", "/api/v1/pods")).items.filter((pod) => pod.spec.nodeName)) {
      const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
      if (pod.metadata.deletionTimestamp) await api("DELETE", `${path}?gracePeriodSeconds=0`).catch(() => {});
      else if (pod.status.phase === "Pending") await api("PATCH", `${path}/status`, { status: statusOf(pod) });
    }
  };
  for (let count = 0; !isOver(); count++, await sleep(500)) await round(count).catch(() => {});
}

/** `programs` is the folder of etcd and Kubernetes' servers. */
export async function startCluster(programs, logs, verbosity) {
  const work = mkdtempSync(join(tmpdir(), "cluster-"));
  mkdirSync(logs, { recursive: true });
  const [all, running] = [commands(work, logs, verbosity), {}];
  const start = (name) => {
    const log = openSync(join(logs, `${name}.log`), "a");
    running[name] = spawn(join(programs, name), all[name], { stdio: ["ignore", log, log] });
  };
  ["etcd", "kube-apiserver"].forEach(start);
  await until(() => as("tester")("GET", "/readyz"), 90);
  ["kube-controller-manager", "kube-scheduler"].forEach(start);
  let isOver = false;
  const kubelets = playKubelets(() => isOver);
  await until(async () => (await as("tester")("GET", "/api/v1/nodes")).items.filter((node) => !node.spec.taints).length === NODES.length, 90);
  const stop = async () => {
    isOver = true;
    Object.values(running).forEach((process) => process.kill("SIGKILL"));
    await kubelets;
    rmSync(work, { recursive: true });
  };
  return { start, stop, signal: (name, signal) => running[name].kill(signal) };
}
