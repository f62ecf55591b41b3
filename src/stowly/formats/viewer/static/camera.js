// Aiming a camera. Everything here is in three.js's own frame, where Y is up.
import { Vector3 } from "viewer/vendor/three.js";

const UP = new Vector3(0, 1, 0);
const MARGIN = 1.06;

/** Put `camera` along `direction` from the centre of `bounds`, just far enough to see all of it. Returns that centre. */
export function frame(camera, bounds, direction) {
  const centre = bounds.getCenter(new Vector3());
  const back = direction.clone().normalize();
  const right = new Vector3().crossVectors(UP, back).normalize();
  const up = new Vector3().crossVectors(back, right);
  const slope = Math.tan((camera.fov * Math.PI) / 360) / MARGIN;
  let distance = 0;
  for (const x of [bounds.min.x, bounds.max.x]) {
    for (const y of [bounds.min.y, bounds.max.y]) {
      for (const z of [bounds.min.z, bounds.max.z]) {
        const corner = new Vector3(x, y, z).sub(centre);
        const spread = Math.max(Math.abs(corner.dot(right)) / camera.aspect, Math.abs(corner.dot(up)));
        distance = Math.max(distance, corner.dot(back) + spread / slope);
      }
    }
  }
  aim(camera, back.multiplyScalar(distance).add(centre), centre);
  return centre;
}

export function aim(camera, eye, target) {
  const distance = eye.distanceTo(target);
  camera.position.copy(eye);
  camera.near = distance / 50;
  camera.far = distance * 200;
  camera.lookAt(target);
  camera.updateProjectionMatrix();
  camera.updateMatrixWorld();
}

/** Where a point falls in the picture, from [0, 0] at the top left to [1, 1]; null if it is out of sight. */
export function project(camera, point) {
  const { x, y, z } = point.clone().project(camera);
  return Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1 ? null : [(1 + x) / 2, (1 - y) / 2];
}
