// A stand-in for TestGrid's REST API. As in its source, only a successful reply allows other origins, names are
// looked up by their letters and digits, and a field that is zero or empty is left out.

import { json, serve } from "./serve.js";

const normalised = (name) => name.toLowerCase().replace(/[^a-z0-9]/g, "");
const find = (named, wanted) => Object.entries(named ?? {}).find(([name]) => normalised(name) === normalised(wanted ?? ""))?.[1];
const withoutZeros = (reply) => JSON.parse(JSON.stringify(reply, (_, value) => (value === 0 || value === "" || value?.length === 0 ? undefined : value)));

/** `dashboards` maps each name to its tabs. A tab has a `status`, and `columns`, newest first: `{build, started, cells}`. */
export async function testgrid() {
  const grid = await serve((url, response) => {
    const [, dashboard, tabName, part] = decodeURIComponent(url.pathname).match(/^\/api\/v1\/dashboards\/([^/]+)\/(?:tab-summaries|tabs\/([^/]+)\/(headers|rows))$/) ?? [];
    const tabs = find(grid.dashboards, dashboard);
    const tab = find(tabs, tabName);
    if (!tabs || (part && !tab)) return response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    const names = [...new Set(tab?.columns.flatMap(({ cells }) => Object.keys(cells ?? {})))];
    const replies = {
      undefined: () => ({ tab_summaries: Object.entries(tabs).map(([name, { status }]) => ({ dashboard_name: dashboard, tab_name: name, overall_status: status })) }),
      headers: () => ({ headers: tab.columns.map(({ build, started }) => ({ build, started })) }),
      rows: () => ({ rows: names.map((name) => ({ name, cells: tab.columns.map(({ cells }) => cells[name] ?? { result: 0 }) })) }),
    };
    json(response, 200, withoutZeros(replies[part]()));
    grid.after?.(part);
  });
  return Object.assign(grid, { dashboards: {} });
}
