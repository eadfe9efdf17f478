// The forces and the energy of a polymer's torsions.
#include "harness.h"

#include <cmath>
#include <vector>

struct Vec {
  double x, y, z;
};
static Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec operator*(double s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
static void operator+=(Vec &a, Vec b) { a.x += b.x, a.y += b.y, a.z += b.z; }
static double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

struct Torsion {
  int a, b, c, d;
  double stiffness;
};

KERNEL void twist(const std::vector<Torsion> &torsions, const Vec *at, Vec *force, double &energy) {
  for (const Torsion &t : torsions) {
    Vec f = at[t.a] - at[t.b], g = at[t.b] - at[t.c], h = at[t.d] - at[t.c], m = cross(f, g), n = cross(h, g);
    double axis = std::sqrt(dot(g, g)), scale = 1 / std::sqrt(dot(m, m) * dot(n, n));
    double c = dot(m, n) * scale, s = axis * dot(m, h) * scale;
    energy += t.stiffness * (1 + c * (4 * c * c - 3));
    double slope = 3 * t.stiffness * s * (4 * c * c - 1);
    Vec first = (-slope * axis / dot(m, m)) * m, last = (slope * axis / dot(n, n)) * n;
    Vec shared = (dot(f, g) / dot(g, g)) * first - (-dot(h, g) / dot(g, g)) * last;
    force[t.a] += first;
    force[t.b] += -1 * shared - first;
    force[t.c] += shared - last;
    force[t.d] += last;
  }
}

void run() {
  int count = extent(30000), calls = extent(60);
  double *at = doubles(3 * count + 30), *force = doubles(3 * count + 30), *energy = doubles(1);
  std::vector<Torsion> torsions;
  for (int i = 0; i < count; i++)
    torsions.push_back({i, i + 1, i + 2, i + 3 + i % 3, 1.0 + i % 5});
  for (int call = 0; call < calls; call++)
    TIMED(twist(torsions, (Vec *)at, (Vec *)force, *energy));
}
