// Whether the program's exp, log and pow are those of glibc 2.28 and later,
// whose errors emit/Libm.cpp knows. A program may link or preload any others.
//
// Only a function that is also glibc's under its second name is called here, as
// a program's own may not take these arguments. It is tried where glibc rounds
// the wrong way, with and without fused multiply-adds. The true values lie next
// to a tie there, so another algorithm agrees on each with even odds at best.

#include "runtime/System.h"

extern "C" {
// These are null in any other library.
[[gnu::weak]] double expf64(double);
[[gnu::weak]] double logf64(double);
[[gnu::weak]] double powf64(double, double);
[[gnu::weak]] float expf32(float);
[[gnu::weak]] float powf32(float, float);
}

namespace facet {

int isKnownExp(double (*Exp)(double)) FACET_SYMBOL("libm.exp");
int isKnownLog(double (*Log)(double)) FACET_SYMBOL("libm.log");
int isKnownPow(double (*Pow)(double, double)) FACET_SYMBOL("libm.pow");
int isKnownExpf(float (*Exp)(float)) FACET_SYMBOL("libm.expf");
int isKnownPowf(float (*Pow)(float, float)) FACET_SYMBOL("libm.powf");

namespace {

struct Fingerprint {
  /// The arguments are 1 + n / 8192.
  unsigned short Steps[32];
  unsigned long long Hash;
};

constexpr Fingerprint OfExp{{2966,  3418,  5986,  7945,  11080, 12664, 13307,
                             14545, 22082, 23003, 23150, 25240, 25852, 27497,
                             30212, 31787, 32206, 38632, 39831, 39880, 40091,
                             41465, 41558, 42832, 44751, 47198, 47358, 48042,
                             53982, 57985, 58851, 59670},
                            0x38b31cd48a73a829};
constexpr Fingerprint OfLog{{1361,  1849,  4479,  5074,  6195,  7627,  10264,
                             10731, 12426, 12762, 14348, 15231, 17697, 22703,
                             23158, 25136, 26253, 31147, 35175, 37648, 38625,
                             42860, 43172, 44640, 44784, 47613, 47684, 52859,
                             53509, 55685, 59036, 59038},
                            0x7f3a7ad12d5d98bc};
constexpr Fingerprint OfPow{{415,   1509,  2444,  2893,  3061,  8219,  8870,
                             13392, 14465, 14579, 15350, 20139, 20337, 21854,
                             22044, 23471, 23576, 23742, 26765, 26979, 27074,
                             28559, 29171, 29530, 31305, 41879, 43155, 52312,
                             53378, 57568, 59185, 64433},
                            0x2c647a54b9e53796};
constexpr Fingerprint OfExpf{{25,    8179,  9809,  10129, 11729, 12155, 16429,
                              17141, 17580, 18353, 21203, 21321, 21755, 22093,
                              24855, 30001, 30012, 30269, 30740, 30970, 36970,
                              40194, 44419, 48503, 52072, 54324, 55653, 57159,
                              59638, 63039, 63168, 63813},
                             0x3dc42cc620000000};
constexpr Fingerprint OfPowf{{1958,  3075,  6321,  9149,  10684, 13055, 13923,
                              16255, 16716, 17488, 18030, 21214, 24455, 25221,
                              26213, 26330, 27974, 28403, 28537, 30101, 30160,
                              37817, 37968, 40035, 40794, 41375, 45282, 46717,
                              50229, 58249, 61809, 65400},
                             0x99de2720e0000000};

template <const Fingerprint &Print, typename Real, typename... Reals>
int isKnown(Real (*Function)(Reals...), Real (*Alias)(Reals...)) {
  // 0 until the function has been tried, then 1 or -1.
  static int State;
  int Known = __atomic_load_n(&State, __ATOMIC_RELAXED);
  if (!Known) {
    // LLVM must not work out the results by itself.
    Real (*volatile Linked)(Reals...) = Function;
    unsigned long long Hash = 0;
    if (Linked == Alias)
      for (unsigned short Step : Print.Steps)
        Hash = Hash * 31 +
               __builtin_bit_cast(unsigned long long,
                                  double(Linked(Reals(1 + Step / 8192.0)...)));
    Known = Hash == Print.Hash ? 1 : -1;
    __atomic_store_n(&State, Known, __ATOMIC_RELAXED);
  }
  return Known > 0;
}

} // namespace

int isKnownExp(double (*Exp)(double)) { return isKnown<OfExp>(Exp, expf64); }
int isKnownLog(double (*Log)(double)) { return isKnown<OfLog>(Log, logf64); }
int isKnownPow(double (*Pow)(double, double)) {
  return isKnown<OfPow>(Pow, powf64);
}
int isKnownExpf(float (*Exp)(float)) { return isKnown<OfExpf>(Exp, expf32); }
int isKnownPowf(float (*Pow)(float, float)) {
  return isKnown<OfPowf>(Pow, powf32);
}

} // namespace facet
