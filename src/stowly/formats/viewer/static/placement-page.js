// The saved HTML page of a placing result.
import { byId, element, fill } from "viewer/dom.js";
import { placementSections } from "viewer/placement-panel.js";
import { SceneViewer } from "viewer/scene-viewer.js";

const { result, scene, object } = JSON.parse(byId("data").textContent);
const decoded = async (base64) => (await fetch(`data:application/octet-stream;base64,${base64}`)).arrayBuffer();

const viewer = new SceneViewer(byId("viewer"));
fill(byId("panel"), placementSections(result, viewer));
try {
  await viewer.setScene(await decoded(scene));
  await viewer.setObject(await decoded(object));
  viewer.show(result);
  viewer.lookClosely();
} catch (error) {
  byId("panel").prepend(element("p.notice", {}, `The scene cannot be drawn here: ${error.message}`));
}
