/* Each pixel follows its ray among mirrored spheres. */
#include "harness.h"

#include <math.h>

typedef struct {
  float x, y, z;
} Vec;
typedef struct {
  Vec centre;
  float size;
} Sphere;

static Vec along(Vec a, float t, Vec b) { return (Vec){a.x + t * b.x, a.y + t * b.y, a.z + t * b.z}; }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { return along((Vec){0, 0, 0}, 1 / sqrtf(dot(a, a)), a); }

static float trace(Vec from, Vec to, int count, const Sphere *spheres) {
  float light = 0, share = 1;
  for (int bounce = 0; bounce < 4; bounce++) {
    float nearest = 1e9f;
    Vec centre = from;
    for (int s = 0; s < count; s++) {
      Vec gap = along(spheres[s].centre, -1, from);
      float b = dot(gap, to), d = b * b - dot(gap, gap) + 0.05f * spheres[s].size * spheres[s].size;
      if (d > 0 && b - sqrtf(d) > 1e-3f && b - sqrtf(d) < nearest)
        nearest = b - sqrtf(d), centre = spheres[s].centre;
    }
    if (nearest == 1e9f)
      return light + share * (0.5f + 0.5f * to.y);
    from = along(from, nearest, to);
    Vec normal = unit(along(from, -1, centre));
    light += share * 0.3f * fabsf(dot(normal, (Vec){0.6f, 0.8f, 0}));
    to = along(to, -2 * dot(to, normal), normal);
    share *= 0.6f;
  }
  return light;
}

KERNEL void render(int h, int w, int count, const Sphere *spheres, float *image) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      image[y * w + x] = trace((Vec){0, 0, -3}, unit((Vec){(float)x / w - 0.5f, (float)y / h - 0.5f, 1}), count, spheres);
}

void run(void) {
  int h = extent(600), w = extent(800), count = extent(30);
  float *spheres = floats(4 * count), *image = floats(h * w);
  TIMED(render(h, w, count, (Sphere *)spheres, image));
}
