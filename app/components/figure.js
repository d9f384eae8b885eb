// Streamlit sends a component's script with every figure, so this one only fetches the real one.
export default async function (component) {
  const host = await import(new URL(component.data.script, document.baseURI));
  host.default(component);
}
