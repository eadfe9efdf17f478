// Builds the model that is printed. Domains and array accesses come from the
// clone, as they do for the optimiser. Statements and scalars come from the
// source's own blocks, which stay as they are:
//   - a value that another statement uses has one write, where it is defined,
//     and one read in each statement that uses it;
//   - a PHI has a cell, which each incoming block writes and its own block
//   reads.

#include "polly/Describe.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "lift/Partition.h"
#include "polly/Source.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// Each attempt keeps in place the loads that the last found to be overwritten.
constexpr unsigned MostAttempts = 4;

const char *operatorOf(RecurKind Kind) {
  switch (Kind) {
  case RecurKind::Add:
  case RecurKind::FAdd:
    return "+";
  case RecurKind::Mul:
  case RecurKind::FMul:
    return "*";
  case RecurKind::And:
    return "&";
  case RecurKind::Or:
    return "|";
  case RecurKind::Xor:
    return "^";
  case RecurKind::SMin:
  case RecurKind::UMin:
  case RecurKind::FMin:
    return "min";
  default:
    return "max";
  }
}

/// A statement in the making.
struct Draft {
  std::string Name;
  BasicBlock *Block;
  /// The block of the clone that gives its domain.
  Domains::Block *Home;
  std::vector<Step> Steps;
  std::vector<Scop::Access> Accesses;
  /// The access that each of the clone's loads and stores has become.
  std::map<const Instruction *, unsigned> Behind;
  /// The scalar accesses so far: the value, whether as a PHI's cell, and the
  /// kind.
  std::set<std::tuple<const Value *, bool, Scop::Access::Kinds>> Scalars;

  unsigned depth() const { return Home->Iterations.tuple_dim(); }
};

class Describer {
public:
  Describer(Source &From, Names &Named)
      : From(From), R(From.R), L(From.L), Named(Named) {}

  Description run() {
    S.Function = R.entry()->getParent()->getName();
    S.Entry = Named.operand(*R.entry());
    S.Exit = Named.operand(*R.exit());
    for (auto [Id, A] : enumerate(L.M.Arrays))
      A.Name = Named.unique("MemRef_" + wordFor(Id));
    for (Domains::Block &B : L.Blocks.Blocks) {
      S.Depth = std::max(S.Depth, B.Iterations.tuple_dim());
      addDrafts(B);
    }
    for (auto [N, D] : enumerate(Drafts))
      for (const Step &Each : D.Steps)
        if (!Each.Incoming)
          Owner[Each.Inst] = N;
    for (Draft &D : Drafts)
      for (const Step &Each : D.Steps)
        addAccesses(D, Each);
    for (Draft &D : Drafts)
      for (const Step &Each : D.Steps)
        if (!Each.Incoming &&
            (Shared.contains(Each.Inst) || escapes(*Each.Inst)))
          addScalar(D, Each.Inst, false, Scop::Access::MustWrite);
    finish();
    describeSurroundings(S, From, Named);
    auto Blocks = map_range(Drafts, [](const Draft &D) { return D.Block; });
    return {std::move(S), {Blocks.begin(), Blocks.end()}};
  }

private:
  /// An array is named after its base, and a table's rows after the first one.
  std::string wordFor(ArrayId Id) {
    Value *Base = L.Table.Inputs[L.M.Arrays[Id].Base];
    if (!L.M.Arrays[Id].Tables.empty())
      Base =
          L.Values.formOf(getLoadStorePointerOperand(L.Accesses[Id][0])).Base;
    Value *Original = From.originalOf(Base);
    return Original ? Named.word(*Original) : "array" + std::to_string(Id);
  }

  bool isInside(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return I && R.Blocks.contains(const_cast<BasicBlock *>(I->getParent()));
  }

  /// Where several edges leave the region, the exit's PHIs belong to it.
  bool hasCell(const PHINode &Phi) {
    if (isInside(&Phi))
      return !From.isDerived(&Phi);
    return Phi.getParent() == R.exit() &&
           count_if(Phi.blocks(), [&](BasicBlock *Block) {
             return R.Blocks.contains(Block);
           }) > 1;
  }

  bool escapes(const Instruction &I) {
    return !From.isInvariantLoad(&I) && any_of(I.uses(), [&](const Use &U) {
      const auto *Phi = dyn_cast<PHINode>(U.getUser());
      return !isInside(U.getUser()) &&
             !(Phi && hasCell(*Phi) &&
               R.Blocks.contains(Phi->getIncomingBlock(U)));
    });
  }

  /// Whole lists the blocks of the statement, if it has several.
  void addSteps(BasicBlock &Block, std::vector<Step> &Steps,
                ArrayRef<BasicBlock *> Whole = {}) {
    for (Instruction &I : Block) {
      if (From.isInvariantLoad(&I))
        addInvariant(I);
      // A hint has no copy.
      else if (I.isTerminator()
                   ? !Whole.empty()
                   : From.C.copyOf(&I) && (!From.isDerived(&I) || escapes(I)))
        Steps.push_back({&I});
    }
    SmallSetVector<BasicBlock *, 2> Successors(succ_begin(&Block),
                                               succ_end(&Block));
    for (BasicBlock *Next : Successors)
      for (PHINode &Phi : Next->phis())
        if (hasCell(Phi) && !is_contained(Whole, Next))
          Steps.push_back({&Phi, Phi.getIncomingValueForBlock(&Block)});
  }

  BasicBlock *sourceOf(BasicBlock *Copy) const {
    return cast_or_null<BasicBlock>(From.originalOf(Copy));
  }

  /// The source's blocks in the span. An unconditional branch is no part of it.
  std::vector<BasicBlock *> blocksOf(const Span &Opaque) const {
    std::vector<BasicBlock *> Blocks;
    for (BasicBlock *Arm : Opaque.Arms)
      if (BasicBlock *Block = sourceOf(Arm))
        Blocks.push_back(Block);
    if (Blocks.empty() || Opaque.Head->getSingleSuccessor())
      return Blocks;
    // A fill may have split the block in the clone.
    BasicBlock *Head = Opaque.Head;
    while (!sourceOf(Head))
      Head = From.C.Dominators[Head]->getIDom()->getBlock();
    Blocks.insert(Blocks.begin(), sourceOf(Head));
    return Blocks;
  }

  void addRegionDraft(const Span &Opaque, Domains::Block &Home,
                      ArrayRef<BasicBlock *> Blocks) {
    BasicBlock *After = Opaque.Join;
    while (After && !sourceOf(After))
      After = After->getSingleSuccessor();
    Draft D{"Stmt_" + Named.word(*Blocks[0]) + "__TO__" +
                Named.word(After ? *sourceOf(After) : *R.exit()),
            Blocks[0], &Home};
    for (BasicBlock *Block : Blocks)
      addSteps(*Block, D.Steps, Blocks);
    Drafts.push_back(std::move(D));
  }

  void addDrafts(Domains::Block &B) {
    if (B.Iterations.is_empty() || L.Branches.around(B.Source))
      return;
    BasicBlock *Block = sourceOf(B.Source);
    if (Block && none_of(L.Branches.Opaque, [&](const Span &Opaque) {
          return is_contained(blocksOf(Opaque), Block);
        })) {
      std::vector<Step> Steps;
      addSteps(*Block, Steps);
      auto Conflict = [&](Instruction &One, Instruction &Other) {
        return any_of(From.accessesOf(One), [&](Instruction *X) {
          return any_of(From.accessesOf(Other),
                        [&](Instruction *Y) { return L.conflict(*X, *Y); });
        });
      };
      for (std::vector<Step> &Members :
           partition(*Block, Steps, L.Opts.StmtGranularity, Conflict))
        Drafts.push_back(
            {"Stmt_" + Named.word(*Block), Block, &B, std::move(Members)});
    }
    if (const Span *Opaque = L.Branches.openedBy(B.Source))
      if (std::vector<BasicBlock *> Blocks = blocksOf(*Opaque); !Blocks.empty())
        addRegionDraft(*Opaque, B, Blocks);
  }

  Scop::Access memoryAccess(Instruction &Copy, const isl::set &Domain) {
    const Placement &Place = L.Placed.at(&Copy);
    isl::map Cells = From.cellsOf(Copy, Domain.tuple_dim());
    bool IsSure = Place.IsExact && !L.Branches.around(Copy.getParent());
    if (Cells.domain_tuple_dim() != Place.Cells.domain_tuple_dim() || !IsSure ||
        Cells.n_basic_map() > 1)
      Cells = Cells.gist_domain(Domain).gist_params(Domain.params());
    return {isa<LoadInst>(Copy) ? Scop::Access::Read
            : IsSure            ? Scop::Access::MustWrite
                                : Scop::Access::MayWrite,
            Cells.set_range_tuple(L.M.Arrays[Place.Array].Name)};
  }

  void addInvariant(Instruction &Load) {
    Instruction &Copy = *From.accessesOf(Load)[0];
    const isl::set &Domain = L.Blocks.find(Copy.getParent())->Iterations;
    Scop::Access A = memoryAccess(Copy, Domain);
    A.Cells = A.Cells.set_domain_tuple("Stmt_" + Named.word(*Load.getParent()));
    isl::set When =
        callIsl(isl_set_remove_redundancies, simplified(Domain.params()));
    // Loads of one cell are hoisted as one.
    auto [It, IsNew] =
        Hoisted.try_emplace({L.Placed.at(&Copy).Array,
                             L.Placed.at(&Copy).Subscripts, Load.getType()},
                            S.Invariants.size());
    if (IsNew)
      S.Invariants.push_back({A, When});
    else
      S.Invariants[It->second].When =
          simplified(S.Invariants[It->second].When.unite(When));
  }

  void addScalar(Draft &D, Value *V, bool IsPhiCell, Scop::Access::Kinds Kind) {
    if (!D.Scalars.emplace(V, IsPhiCell, Kind).second)
      return;
    auto [It, IsNew] = ScalarNames.try_emplace({V, IsPhiCell});
    if (IsNew) {
      It->second =
          Named.unique("MemRef_" + Named.word(*V) + (IsPhiCell ? "__phi" : ""));
      std::string Type;
      raw_string_ostream(Type) << *V->getType();
      S.Arrays.push_back(
          {It->second, Type,
           unsigned(From.C.function().getDataLayout().getTypeAllocSize(
               V->getType()))});
    }
    D.Accesses.push_back(
        {Kind, toMap({}, D.Home->Iterations.space(), It->second), true});
  }

  void addUse(Draft &D, Value *V) {
    auto It = Owner.find(V);
    if (From.isDerived(V) || (It != Owner.end() && &Drafts[It->second] == &D))
      return;
    Shared.insert(V);
    addScalar(D, V, false, Scop::Access::Read);
  }

  void addAccesses(Draft &D, const Step &Each) {
    Instruction &I = *Each.Inst;
    if (Each.Incoming) {
      addUse(D, Each.Incoming);
      return addScalar(D, &I, true, Scop::Access::MustWrite);
    }
    if (From.isDerived(&I))
      return;
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      // An edge within the statement needs no cell.
      for (auto [Block, V] : zip(Phi->blocks(), Phi->incoming_values())) {
        auto It = Owner.find(Block->getTerminator());
        if (It != Owner.end() && &Drafts[It->second] == &D &&
            Owner.contains(Phi->getParent()->getTerminator()))
          addUse(D, V);
        else
          addScalar(D, Phi, true, Scop::Access::Read);
      }
      return;
    }
    bool IsExact = true;
    for (Instruction *Copy : From.accessesOf(I)) {
      D.Behind[Copy] = D.Accesses.size();
      D.Accesses.push_back(memoryAccess(*Copy, D.Home->Iterations));
      IsExact &= L.Placed.at(Copy).IsExact;
    }
    for (Use &U : I.operands())
      if (!IsExact || U != getLoadStorePointerOperand(&I) ||
          U == (isa<StoreInst>(I) ? I.getOperand(0) : nullptr))
        addUse(D, U);
  }

  /// A store of its own cell's value, combined with others that do not need it.
  void markReduction(Draft &D, StoreInst &Store) {
    auto *Root = dyn_cast<Instruction>(Store.getValueOperand());
    RecurKind Kind = Root ? reductionOf(*Root) : RecurKind::None;
    if (Kind == RecurKind::None || From.accessesOf(Store).empty())
      return;
    Scop::Access &Write = D.Accesses[D.Behind[From.accessesOf(Store)[0]]],
                 *Read = nullptr;
    for (SmallVector<Value *> Work{Root}; !Work.empty();) {
      auto *I = dyn_cast<Instruction>(Work.pop_back_val());
      if (!I || !I->hasOneUse() || !Owner.contains(I) ||
          &Drafts[Owner[I]] != &D)
        continue;
      if (reductionOf(*I) == Kind)
        append_range(Work, I->operand_values());
      else if (isa<LoadInst>(I) && Root != I)
        for (Instruction *Copy : From.accessesOf(*I))
          if (L.Placed.at(Copy).Subscripts ==
                  L.Placed.at(From.accessesOf(Store)[0]).Subscripts &&
              L.Placed.at(Copy).Array ==
                  L.Placed.at(From.accessesOf(Store)[0]).Array)
            Read = &D.Accesses[D.Behind[Copy]];
    }
    isl::set Cells = D.Home->Iterations.apply(Write.Cells);
    if (Read && all_of(D.Accesses, [&](const Scop::Access &Other) {
          return &Other == Read || &Other == &Write ||
                 Other.Cells.range_tuple_id().get() !=
                     Write.Cells.range_tuple_id().get() ||
                 D.Home->Iterations.apply(Other.Cells).is_disjoint(Cells);
        }))
      Read->Reduction = Write.Reduction = operatorOf(Kind);
  }

  /// A sequence has a dimension of the schedule only if it has several members.
  void schedule(MutableArrayRef<Scop::Statement> All, ArrayRef<Draft> Its,
                unsigned Depth) {
    auto LoopOf = [&](const Draft &D) {
      Loop *Around = From.C.Loops.getLoopFor(D.Home->Source);
      while (Around && Around->getLoopDepth() > Depth + 1)
        Around = Around->getParentLoop();
      return D.depth() > Depth ? Around : nullptr;
    };
    for (unsigned First = 0, Number = 0; First < All.size(); ++Number) {
      Loop *Inner = LoopOf(Its[First]);
      unsigned Count = !Inner ? 1
                              : Its.drop_front(First)
                                    .take_while([&](const Draft &D) {
                                      return LoopOf(D) == Inner;
                                    })
                                    .size();
      for (Scop::Statement &Each : All.slice(First, Count)) {
        if (Count < All.size())
          Each.Schedule.emplace_back(Number);
        if (Inner)
          Each.Schedule.emplace_back(counter(Depth));
      }
      if (Inner)
        schedule(All.slice(First, Count), Its.slice(First, Count), Depth + 1);
      First += Count;
    }
  }

  void finish() {
    for (Draft &D : Drafts)
      for (const Step &Each : D.Steps)
        if (auto *Store = dyn_cast<StoreInst>(Each.Inst))
          markReduction(D, *Store);
    std::erase_if(Drafts, [](const Draft &D) { return D.Accesses.empty(); });
    DenseMap<std::pair<const Domains::Block *, StringRef>, unsigned> Seen;
    for (Draft &D : Drafts) {
      std::string Name =
          Named.unique(D.Name + suffixOf(Seen[{D.Home, D.Name}]++));
      Scop::Statement Each{
          callIsl(isl_set_set_tuple_name,
                  callIsl(isl_set_remove_redundancies, D.Home->Iterations),
                  Name.c_str())};
      for (Scop::Access A : D.Accesses) {
        A.Cells = A.Cells.set_domain_tuple(Name);
        Each.Accesses.push_back(A);
      }
      for (const Step &Member : D.Steps)
        if (!Member.Incoming && !Member.Inst->isTerminator())
          Each.Instructions.push_back(Named.text(*Member.Inst));
      S.Statements.push_back(std::move(Each));
    }
    schedule(S.Statements, Drafts, 0);
    size_t Length = 0;
    for (const Scop::Statement &Each : S.Statements)
      Length = std::max(Length, Each.Schedule.size());
    for (Scop::Statement &Each : S.Statements)
      Each.Schedule.resize(Length);
  }

  Source &From;
  const Region &R;
  Lifter &L;
  Names &Named;
  Scop S;
  std::vector<Draft> Drafts;
  /// The draft of each instruction that has one.
  DenseMap<const Value *, unsigned> Owner;
  /// The values that some other statement reads.
  SmallPtrSet<const Value *, 16> Shared;
  std::map<std::pair<const Value *, bool>, std::string> ScalarNames;
  std::map<std::tuple<ArrayId, std::vector<Poly>, Type *>, unsigned> Hoisted;
};

} // namespace

Description describe(const Region &R, FunctionAnalysisManager &Analyses,
                     const Options &Opts, Names &Named, isl::ctx Ctx) {
  InstructionSet Fixed;
  for (unsigned Attempt = 0; Attempt < MostAttempts; ++Attempt) {
    Source From(R, Analyses, Opts, Fixed, Ctx);
    Fixed.insert_range(From.Misjudged);
    if (From.Misjudged.empty()) {
      Named.reset();
      return Describer(From, Named).run();
    }
  }
  throw Refusal{Why::UnknownBase};
}

} // namespace facet
