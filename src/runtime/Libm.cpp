// Whether the program's elementary functions are those of glibc 2.28 and later,
// whose errors emit/Libm.cpp knows. A program may link or preload any others.
//
// Only a function that is also glibc's under its second name is called here, as
// a program's own may not take these arguments. It is tried where glibc rounds
// the wrong way, with and without fused multiply-adds. The true values lie next
// to a tie there, so another algorithm agrees on each with even odds at best.

#include "runtime/FloatState.h"

extern "C" {
// These are null in any other library.
[[gnu::weak]] double expf64(double);
[[gnu::weak]] double logf64(double);
[[gnu::weak]] double powf64(double, double);
[[gnu::weak]] double sinf64(double);
[[gnu::weak]] double cosf64(double);
[[gnu::weak]] float expf32(float);
[[gnu::weak]] float powf32(float, float);
[[gnu::weak]] float sinf32(float);
[[gnu::weak]] float cosf32(float);
}

namespace facet {

int isKnownExp(double (*Exp)(double)) FACET_SYMBOL("libm.exp");
int isKnownLog(double (*Log)(double)) FACET_SYMBOL("libm.log");
int isKnownPow(double (*Pow)(double, double)) FACET_SYMBOL("libm.pow");
int isKnownSin(double (*Sin)(double)) FACET_SYMBOL("libm.sin");
int isKnownCos(double (*Cos)(double)) FACET_SYMBOL("libm.cos");
int isKnownExpf(float (*Exp)(float)) FACET_SYMBOL("libm.expf");
int isKnownPowf(float (*Pow)(float, float)) FACET_SYMBOL("libm.powf");
int isKnownSinf(float (*Sin)(float)) FACET_SYMBOL("libm.sinf");
int isKnownCosf(float (*Cos)(float)) FACET_SYMBOL("libm.cosf");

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
constexpr Fingerprint OfSin{{7525,  10216, 11108, 12465, 13555, 13601, 13758,
                             14579, 14967, 15466, 15747, 16351, 18784, 18856,
                             20121, 24249, 28009, 37296, 40695, 41376, 41844,
                             42104, 42213, 42230, 44318, 44939, 46048, 46383,
                             46838, 47092, 47178, 62641},
                            0xc2c5bcd4f35371a8};
constexpr Fingerprint OfCos{{1311,  1373,  2320,  2407,  3350,  3912,  6174,
                             6626,  7081,  7901,  8278,  8783,  9645,  22821,
                             24094, 27040, 27805, 28282, 29060, 29284, 32884,
                             33908, 35243, 46824, 52974, 54335, 54338, 54451,
                             54955, 58494, 59188, 59720},
                            0xb4db1500fe690a94};
constexpr Fingerprint OfSinf{{11202, 11872, 13060, 13692, 14636, 15487, 15966,
                              18442, 19226, 19681, 20797, 21806, 22496, 23288,
                              23689, 37541, 38722, 39160, 40360, 40929, 41446,
                              41957, 44224, 45167, 45708, 47081, 47674, 48157,
                              49677, 63419, 64431, 64838},
                             0x5ca488b5e0000000};
constexpr Fingerprint OfCosf{{8,     748,   1927,  2705,  3175,  6075,  6830,
                              7481,  8807,  9496,  10701, 24558, 25716, 26342,
                              27673, 28821, 31347, 32194, 33084, 34565, 35445,
                              44547, 50473, 51940, 52606, 53915, 54635, 57719,
                              58583, 60080, 60472, 61781},
                             0x3f7a77a80000000};

template <const Fingerprint &Print, typename Real, typename... Reals>
int isKnown(Real (*Function)(Reals...), Real (*Alias)(Reals...)) {
  // 0 until the function has been tried, then 1 or -1.
  static int State;
  int Known = __atomic_load_n(&State, __ATOMIC_RELAXED);
  if (!Known) {
    // LLVM must not work out the results by itself.
    Real (*volatile Linked)(Reals...) = Function;
    unsigned long long Hash = 0;
    FloatState Before = FloatState::current();
    if (Linked == Alias)
      for (unsigned short Step : Print.Steps)
        Hash = Hash * 31 +
               __builtin_bit_cast(unsigned long long,
                                  double(Linked(Reals(1 + Step / 8192.0)...)));
    Before.install();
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
int isKnownSin(double (*Sin)(double)) { return isKnown<OfSin>(Sin, sinf64); }
int isKnownCos(double (*Cos)(double)) { return isKnown<OfCos>(Cos, cosf64); }
int isKnownExpf(float (*Exp)(float)) { return isKnown<OfExpf>(Exp, expf32); }
int isKnownPowf(float (*Pow)(float, float)) {
  return isKnown<OfPowf>(Pow, powf32);
}
int isKnownSinf(float (*Sin)(float)) { return isKnown<OfSinf>(Sin, sinf32); }
int isKnownCosf(float (*Cos)(float)) { return isKnown<OfCosf>(Cos, cosf32); }

} // namespace facet
