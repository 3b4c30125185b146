// Text that would do harm wherever it stopped being text.

import { junit } from "./builds.js";
import { issue } from "./github.js";

export const HOSTILE = `<img src=x onerror="window.harm=1"> &lt;b&gt; [a](javascript:harm) \`\`\` @someone '; touch harm; '$(touch harm) \x1b]0;title\x07\x9b2J`;
export const NAME = `[It] Cart should roll ${HOSTILE}`;
export const FILE_NAME = `<img src=x onerror=harm=1> "\x1b[2J @someone.xml`;
export const REPORT = junit({ [NAME]: `${HOSTILE}\n\`\`\`\n@someone </details></pre><script>harm=1</script>\nIn [It] at: /go/src/github.com/acme/fleet/"onclick="harm=1.go:1` });
export const ISSUES = JSON.stringify([issue(7, NAME), issue(8, NAME, { html_url: "javascript:harm=1" })]);

/** Runs in a page: whatever in it could only have come from the hostile text. */
export function harmIn(document) {
  const elements = [...document.querySelectorAll("main *, dialog *")];
  const isHarmful = (element) =>
    ["IMG", "SCRIPT", "B"].includes(element.tagName) || [...element.attributes].some(({ name, value }) => name.startsWith("on") || (name === "href" && !/^(https?:|[#?])/.test(value)));
  return elements.filter(isHarmful).map((element) => element.outerHTML);
}
