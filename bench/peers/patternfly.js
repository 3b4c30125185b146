import { LogViewer } from "@patternfly/react-log-viewer";
import { createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { offer } from "./peer.js";

offer({
  async open(file, parent) {
    const data = await file.text();
    if (!data) throw new Error("the file is too large for one string");
    const root = createRoot(parent);
    // It stays at the top: scrolling to the last line of 10 MB takes it minutes.
    flushSync(() => root.render(createElement(LogViewer, { data, height: 700, width: 1200 })));
  },
});
