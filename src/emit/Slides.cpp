// The registers of the rows that emit/Lags.cpp has found.

#include "emit/Slides.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace facet {

Slides::Slides(Points &At, Value *First, Value *Last) : At(At), Last(Last) {
  if (At.Kind != Version::Full)
    return;
  for (const TileShape::Slide &Form : At.Shape.Slides) {
    Row &R = Rows.emplace_back(Row{Form});
    for (int64_t Step = -Form.Kept; Step < 0; ++Step)
      for (unsigned Vector = 0; Vector <= At.All.back().Vector; ++Vector) {
        Location Start = placeOf(R, Step, Vector);
        Start.Offset = Start.Offset.substitute(At.Tile.Registers.Loops[0].Var,
                                               At.F.name(First));
        Start.IsHoisted = true;
        Value *Initial = load(At, Start, nullptr);
        AllocaInst *Carrier =
            At.F.Variables.emplace_back(At.F.stackSlot(Initial->getType()));
        At.Before.CreateStore(Initial, Carrier);
        R.Carriers[Step].push_back(Carrier);
      }
  }
}

Location Slides::placeOf(const Row &R, int64_t Step, unsigned Vector) const {
  auto InCopy = [&](unsigned N) {
    return locate(At, *R.Form.Front, R.Form.Member, {N, Vector});
  };
  Location Where = InCopy(0);
  Where.Offset += (InCopy(1).Offset - Where.Offset) * Step;
  return Where;
}

bool Slides::holds(const Expr &Access, unsigned Member) const {
  return !Rows.empty() && At.Shape.Sliding.contains({Member, &Access});
}

void Slides::advanceTo(Row &R, int64_t Step) {
  IRBuilder<> &B = At.F.B;
  for (; R.NextStep <= Step; ++R.NextStep) {
    const Vectors &Old = R.Cells.at(R.NextStep - R.Form.Lag);
    if (R.Form.IsWritten) {
      Location Leaving = placeOf(R, R.NextStep - R.Form.Lag, Old.size() - 1);
      B.CreateAlignedStore(B.CreateExtractElement(Old.back(), At.Length - 1),
                           addressOf(At, Leaving, At.Length - 1),
                           alignmentOf(Leaving));
    }
    Value *Before = B.CreateVectorSplat(
        At.Length, loadLane(At, placeOf(R, R.NextStep, 0), 0, nullptr));
    for (Value *Own : Old)
      R.Cells[R.NextStep].push_back(B.CreateShuffleVector(
          std::exchange(Before, Own), Own,
          createSequentialMask(At.Length - 1, At.Length, 0)));
  }
}

Value *&Slides::cell(const Expr &Access, unsigned Member, Point P) {
  auto [Number, Behind] = At.Shape.Sliding.at({Member, &Access});
  advanceTo(Rows[Number], P.Copy);
  return Rows[Number].Cells.at(P.Copy - Behind)[P.Vector];
}

void Slides::beginIteration() {
  for (Row &R : Rows) {
    R.Cells.clear();
    R.NextStep = 0;
    for (const auto &[Step, Carriers] : R.Carriers)
      for (AllocaInst *Carrier : Carriers)
        R.Cells[Step].push_back(
            At.F.B.CreateLoad(Carrier->getAllocatedType(), Carrier));
  }
}

void Slides::endIteration() {
  if (Rows.empty())
    return;
  IRBuilder<> &B = At.F.B;
  const Loop &L = At.Tile.Registers.Loops[0];
  int64_t Steps = At.Tile.Registers.copies();
  for (Row &R : Rows) {
    advanceTo(R, Steps - 1);
    for (const auto &[Step, Carriers] : R.Carriers)
      for (auto [Own, Carrier] : zip(R.Cells.at(Steps + Step), Carriers))
        B.CreateStore(Own, Carrier);
  }
  constexpr unsigned Odds = 100;
  Value *Ends = B.CreateICmpSGT(At.F.valueOf(Poly(L.Var) + Steps), Last);
  At.F.seldom(Ends, Odds, [&] {
    At.forgetting([&] {
      for (Row &R : Rows)
        for (int64_t Step = Steps - R.Form.Lag;
             Step < Steps && R.Form.IsWritten; ++Step)
          for (auto [Vector, Own] : enumerate(R.Cells.at(Step)))
            store(At, placeOf(R, Step, Vector), Own, nullptr);
    });
  });
}

} // namespace facet
