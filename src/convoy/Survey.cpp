// Copies the code between a convoy's members, and puts each member's footprint
// in its place. The copy runs before any of them, so each of its loads first
// asks whether an earlier member would have changed the bytes. The convoy ends
// at the last member before the first such load, or where the route does.

#include "convoy/Survey.h"

#include "detect/Attributes.h"
#include "detect/Instructions.h"
#include "emit/Repeater.h"
#include "emit/Runtime.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace facet {
namespace {

/// Loads that are this near each other are watched as one, as for a descriptor.
constexpr int64_t FurthestField = 128;
/// The first nest must have an iteration for so many bytes of the second cache.
constexpr unsigned BytesForIteration = 16;

/// The values of the source's function that the footprint takes.
SmallVector<Value *> argumentsOf(const Footprint &Print, const llvm::Loop &L) {
  SmallVector<Value *> Values;
  for (const Clone::Argument &A : Print.Arguments)
    Values.push_back(
        A.IsEntryValue ? cast<PHINode>(A.Original)
                             ->getIncomingValueForBlock(L.getLoopPredecessor())
                       : A.Original);
  return Values;
}

/// Null if that cannot be told without loads. An inner loop whose count cannot
/// is taken to be as long as the one around it.
Value *hasIterations(uint64_t Least, const Footprint &Print,
                     const llvm::Loop &L, IRBuilder<> &B) {
  SmallVector<Value *> Arguments = argumentsOf(Print, L);
  Repeater Here(B, [&](Value *V) {
    auto *Formal = dyn_cast<Argument>(V);
    return Formal ? Arguments[Formal->getArgNo()] : nullptr;
  });
  Value *Product = nullptr, *Trips = nullptr;
  for (Value *Count : Print.Counts) {
    if (Value *Last = Count ? Here(Count) : nullptr)
      Trips = B.CreateAdd(Last, B.getInt64(1));
    if (!Trips)
      return Least == 0 ? B.getTrue() : nullptr;
    Product = Product ? B.CreateMul(Product, Trips) : Trips;
  }
  return B.CreateICmpUGE(Product, B.getInt64(Least));
}

class RouteCopier {
public:
  RouteCopier(const Route &R, Value *State, BasicBlock *End)
      : R(R), State(State), End(End) {
    for (BasicBlock *Stop : R.Stops)
      Copies[Stop] =
          BasicBlock::Create(End->getContext(), "", End->getParent());
  }

  BasicBlock *start() { return cast<BasicBlock>(Copies[R.Stops.front()]); }

  void copyNest(llvm::Loop &L, const Footprint &Print) {
    BasicBlock *Header = L.getHeader();
    IRBuilder<> B(cast<BasicBlock>(Copies[Header]));
    SmallVector<Value *> Arguments = argumentsOf(Print, L);
    for (Value *&V : Arguments)
      V = copyOf(V);
    Arguments.resize(Print.Code->arg_size(),
                     Constant::getNullValue(B.getPtrTy()));
    Arguments.back() = State;
    goOnIf(Calls.emplace_back(B.CreateCall(Print.Code.get(), Arguments)), B);
    B.CreateBr(wayTo(exitOfMember(L), Header));
    Lasts[L.getLoopLatch()] = B.GetInsertBlock();
  }

  void copyBlock(BasicBlock &Block) {
    IRBuilder<> B(cast<BasicBlock>(Copies[&Block]));
    for (Instruction &I : Block) {
      if (R.Results.contains(&I) ||
          (isa<CallInst>(I) && classify(cast<CallInst>(I)) == CallKind::Marker))
        continue;
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Copies[Phi] = copyPhi(*Phi, B);
        continue;
      }
      Instruction *Copy = B.Insert(I.clone());
      for (Use &U : Copy->operands())
        U.set(isa<BasicBlock>(U) ? wayTo(cast<BasicBlock>(U), &Block)
                                 : copyOf(U));
      if (R.Stores.contains(&I)) {
        goOnIf(enterStore(*Copy, State, B), B);
        Copy->eraseFromParent();
      } else {
        keepOwnMetadata(*Copy);
        Copies[&I] = Copy;
      }
    }
    Lasts[&Block] = B.GetInsertBlock();
  }

  /// Those of the footprints.
  SmallVector<CallInst *> Calls;

private:
  Value *copyOf(Value *V) const { return Copies.lookup_or(V, V); }

  BasicBlock *wayTo(BasicBlock *Next, BasicBlock *From) const {
    return find(R.Stops, Next) > find(R.Stops, From) && R.Stops.contains(Next)
               ? cast<BasicBlock>(Copies.at(Next))
               : End;
  }

  void goOnIf(Value *Test, IRBuilder<> &B) const {
    auto *Next = BasicBlock::Create(End->getContext(), "", End->getParent());
    B.CreateCondBr(Test, Next, End);
    B.SetInsertPoint(Next);
  }

  /// A member's other exits are not taken, and have no copy.
  Value *copyPhi(PHINode &Phi, IRBuilder<> &B) const {
    PHINode *Copy = B.CreatePHI(Phi.getType(), Phi.getNumIncomingValues());
    for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values()))
      if (BasicBlock *Last = Lasts.lookup(From))
        Copy->addIncoming(copyOf(V), Last);
    return Copy;
  }

  const Route &R;
  Value *State;
  BasicBlock *End;
  DenseMap<Value *, Value *> Copies;
  /// For each block of the source that leads to a stop, the copy that does.
  DenseMap<BasicBlock *, BasicBlock *> Lasts;
};

/// Even a load that the survey has no use for runs again in each pass.
void watchLoads(Function &Fn, Value *State, BasicBlock *End) {
  struct Watch {
    LoadInst *First;
    Value *Base;
    int64_t Offset, Least, Most;
  };
  std::vector<Watch> Watches;
  for (BasicBlock &Block : Fn) {
    size_t Open = Watches.size();
    for (Instruction &I : Block)
      if (auto *Load = dyn_cast<LoadInst>(&I)) {
        int64_t Offset = 0;
        Value *Base = GetPointerBaseWithConstantOffset(
            Load->getPointerOperand(), Offset, Fn.getDataLayout());
        auto Near = std::find_if(
            Watches.begin() + Open, Watches.end(), [&](const Watch &W) {
              return W.Base == Base &&
                     AbsoluteDifference(W.Offset, Offset) <= FurthestField;
            });
        Watch &W = Near != Watches.end()
                       ? *Near
                       : Watches.emplace_back(Load, Base, Offset, 0, 0);
        W.Least = std::min(W.Least, Offset - W.Offset);
        W.Most = std::max(W.Most, Offset - W.Offset + bytesOf(*Load));
      }
  }
  for (const Watch &W : Watches) {
    IRBuilder<> B(W.First);
    Value *Address =
        B.CreatePtrToInt(W.First->getPointerOperand(), B.getInt64Ty());
    Value *IsClear =
        callRuntime(B, "convoy.watch", B.getInt32Ty(),
                    {State, B.CreateAdd(Address, B.getInt64(W.Least)),
                     B.getInt64(W.Most - W.Least)});
    SplitBlockAndInsertIfThen(B.CreateIsNull(IsClear), W.First->getIterator(),
                              false, nullptr, nullptr, nullptr, End);
  }
}

/// Moves the blocks into a function that takes what they use of the source's.
Survey withArguments(Function &Draft, Function &Source) {
  SetVector<Value *> Inputs;
  for (Instruction &I : instructions(Draft))
    for (Value *V : I.operand_values())
      if (isa<Argument>(V) || (isa<Instruction>(V) &&
                               cast<Instruction>(V)->getFunction() == &Source))
        Inputs.insert(V);
  Function *Fn = Function::Create(
      FunctionType::get(
          Draft.getReturnType(),
          to_vector(map_range(Inputs, std::mem_fn(&Value::getType))), false),
      GlobalValue::InternalLinkage, Source.getName() + ".facet.survey",
      Source.getParent());
  Fn->splice(Fn->end(), &Draft);
  for (auto [V, Formal] : zip(Inputs, Fn->args())) {
    V->replaceUsesWithIf(&Formal, [&](Use &U) {
      return cast<Instruction>(U.getUser())->getFunction() == Fn;
    });
    // What the source's passes know of its arrays stays true.
    if (V->getType()->isPointerTy()) {
      Formal.addAttr(Attribute::ReadOnly);
      Formal.addAttr(
          Attribute::getWithCaptureInfo(Fn->getContext(), CaptureInfo::none()));
    }
  }
  return {Fn, {Inputs.begin(), Inputs.end()}};
}

/// It runs once for much work, so no time is spent on compiling it well.
void finish(Function &Fn, Function &Source, FunctionAnalysisManager &Analyses) {
  inheritAttributes(Source, Fn);
  stripDebugInfo(Fn);
  EarlyCSEPass().run(Fn, Analyses);
  Analyses.clear(Fn, Fn.getName());
  ADCEPass().run(Fn, Analyses);
  Analyses.clear(Fn, Fn.getName());
  Fn.addFnAttr("facet-done");
  Fn.addFnAttr(Attribute::OptimizeNone);
}

/// Whether LLVM might give it another value here than in the source, as by
/// fusing a product there. The two would then take different ways.
bool mayDisagree(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && is_contained({Intrinsic::objectsize, Intrinsic::is_constant},
                           Call->getIntrinsicID()))
    return true;
  return I.getType()->isFPOrFPVectorTy() && isa<BinaryOperator, CallInst>(I);
}

} // namespace

Value *Survey::isLarge() const {
  return cast<BranchInst>(Code->getEntryBlock().getTerminator())
      ->getCondition();
}

std::optional<Survey>
surveyOf(const Route &R, unsigned Number, Caches Sizes,
         function_ref<const Footprint &(llvm::Loop &)> FootprintOf,
         FunctionAnalysisManager &Analyses) {
  llvm::Loop &First = *R.Nests.front();
  Function &Source = *First.getHeader()->getParent();
  IRBuilder<> B(Source.getContext());
  std::unique_ptr<Function, Footprint::Eraser> Draft(
      Function::Create(FunctionType::get(B.getPtrTy(), false),
                       GlobalValue::InternalLinkage, "", Source.getParent()));
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Draft.get());
  };
  B.SetInsertPoint(NewBlock());
  Value *IsLarge = hasIterations(Sizes.Near / BytesForIteration,
                                 FootprintOf(First), First, B);
  if (!IsLarge || IsLarge == B.getFalse())
    return std::nullopt;
  BasicBlock *Open = NewBlock(), *End = NewBlock(), *None = NewBlock();
  B.CreateCondBr(IsLarge, Open, None);
  B.SetInsertPoint(None);
  B.CreateRet(Constant::getNullValue(B.getPtrTy()));
  B.SetInsertPoint(Open);
  Value *State = callRuntime(B, "convoy.open", B.getPtrTy());
  RouteCopier Copier(R, State, End);
  B.CreateCondBr(B.CreateIsNull(State), None, Copier.start());
  B.SetInsertPoint(End);
  B.CreateRet(callRuntime(B, "convoy.close", B.getPtrTy(),
                          {State, B.getInt32(Number), B.getInt64(Sizes.Near),
                           B.getInt64(Sizes.Far)}));
  const auto *Nest = R.Nests.begin();
  for (BasicBlock *Stop : R.Stops)
    if (Nest != R.Nests.end() && (*Nest)->getHeader() == Stop) {
      Copier.copyNest(**Nest, FootprintOf(**Nest));
      ++Nest;
    } else {
      Copier.copyBlock(*Stop);
    }
  Survey Made = withArguments(*Draft, Source);
  for (CallInst *Call : Copier.Calls) {
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info);
  }
  watchLoads(*Made.Code, State, End);
  finish(*Made.Code, Source, Analyses);
  if (none_of(instructions(*Made.Code), mayDisagree))
    return Made;
  Made.Code->eraseFromParent();
  return std::nullopt;
}

} // namespace facet
