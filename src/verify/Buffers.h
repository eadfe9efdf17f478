#ifndef FACET_VERIFY_BUFFERS_H
#define FACET_VERIFY_BUFFERS_H

#include "verify/Conflicts.h"

namespace facet {

/// Follows what the buffers hold, along a walk of the plan in its order.
class BufferChecker {
public:
  explicit BufferChecker(const Plan &P) : P(P) {}

  /// The buffer of a node with these parts, inside loops with these variables.
  void open(const Buffer &B, const std::vector<Part> &Parts,
            const std::set<Symbol> &Enclosing);

  /// Checks a child of Scope that fills a buffer, and returns that buffer. The
  /// walk goes through the child, and then ends the fill.
  ArrayId beginFill(const Node &Fill, const Node &Scope);
  void endFill(const Node &Fill);

  /// Checks the snapshots that the first child of a sequence takes for a later
  /// one, and notes the reads that they replace.
  void checkSnapshots(const Node &Scope, unsigned Piece, const Conflicts &Open);
  size_t snapshots() const { return Snapped.size(); }
  void forgetSnapshots(size_t First) { Snapped.resize(First); }
  /// Whether the first statement's only accesses in a conflict are reads that
  /// the snapshots from number First on replace.
  bool isThroughSnapshots(const Conflict &C, size_t First) const;

  /// The member is its statement, but for reads of what has been packed for it.
  void checkBody(const Part &X, const RegisterTile::Member &Member,
                 const std::set<ArrayId> &Stored);

private:
  /// What a packed buffer holds, once its fill has run.
  struct Contents {
    const Node::Packing *Packing = nullptr;
    ExprRef Value;
    /// { Fill[i] -> Packed[e] }
    Nullable<isl::map> Slots;
  };

  /// A read that must go to a snapshot.
  struct SnappedRead {
    StmtId Reader;
    ExprRef Cell;
    ArrayId Array;
  };

  void checkTouched(const Buffer &B, const std::vector<Part> &Parts) const;
  void checkLayout(const Buffer &B) const;
  void checkPacking(const Node &Fill, const Node &Scope) const;
  static void checkEveryStep(const Node &Fill, const Node &Steps,
                             const Part &Reader);
  void checkMoment(const Part &Reader, const Expr &Cell, const Poly &Moment,
                   const Node &Steps, const Node &Scope,
                   const Conflicts &Open) const;
  const SnappedRead *snapshotOf(StmtId S, const ExprRef &E,
                                size_t First = 0) const;
  ExprRef checkRead(const Part &X, const Expr &Slot,
                    const std::vector<Poly> &Counters,
                    const std::set<ArrayId> &Stored);
  static void checkSameValue(const Contents &Held, const ExprRef &Replaced,
                             const Expr &Slot,
                             const std::vector<Poly> &Counters);
  void checkPlaced(const Part &X, const Expr &Cell) const;
  isl::map slotsOf(const Part &X, const Expr &Cell) const;
  void checkSlot(const Part &X, const Expr &Cell) const;

  const Plan &P;
  /// The variables of the loops around each buffer.
  std::map<ArrayId, std::set<Symbol>> Around;
  std::map<ArrayId, const Buffer *> Buffers;
  std::map<ArrayId, Contents> Filled;
  std::vector<SnappedRead> Snapped;
};

} // namespace facet

#endif
