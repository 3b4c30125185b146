import { RegExpCursor } from "@codemirror/search";
import { Text } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { offer, pieces } from "./peer.js";

let view;

offer({
  async open(file, parent) {
    let doc = Text.empty;
    for await (const piece of pieces(file, 1 << 20)) doc = doc.append(Text.of(piece.split("\n")));
    view = new EditorView({ doc, parent, extensions: [lineNumbers(), EditorView.theme({ "&": { height: "100%" } })] });
    view.dispatch({ effects: EditorView.scrollIntoView(doc.length) });
  },
  // Its plain search is a hundred times slower, so literals are searched as patterns too.
  count(pattern, _isRegex, ignoreCase) {
    const cursor = new RegExpCursor(view.state.doc, pattern, { ignoreCase });
    let count = 0;
    while (!cursor.next().done) count++;
    return count;
  },
});
