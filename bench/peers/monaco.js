import { editor } from "monaco-editor/editor/editor.api.js";
import { offer, pieces } from "./peer.js";

let model;

offer({
  async open(file, parent) {
    for await (const text of pieces(file, 64 << 20)) {
      const end = model?.getFullModelRange().collapseToEnd();
      if (model) model.applyEdits([{ range: end, text }]);
      else model = editor.createModel(text, "plaintext");
    }
    editor.create(parent, { model, readOnly: true, minimap: { enabled: false } }).revealLine(model.getLineCount(), 1);
  },
  count: (pattern, isRegex, anyCase) => model.findMatches(pattern, false, isRegex, !anyCase, null, false, 1e9).length,
});
