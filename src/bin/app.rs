//! The page.

fn main() {
    yew::Renderer::<prowlight::ui::app::App>::new().render();
}
