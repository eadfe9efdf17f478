#ifndef FACET_EMIT_CELLS_H
#define FACET_EMIT_CELLS_H

#include "emit/Slides.h"

namespace facet {

/// Keeps the cells of one version of a tile in registers. Each is loaded at
/// most once and stored at most once an iteration, however many statements and
/// copies use it. One that no loop of the tile moves is loaded before the loops
/// and stored after them.
class Cells {
public:
  /// First and Last are the bounds of the tile's first loop, if it has one.
  explicit Cells(Points &At, llvm::Value *First = nullptr,
                 llvm::Value *Last = nullptr);

  /// Whether the access goes through read and write, rather than to memory.
  bool holds(const Expr &Access, unsigned Member) const;
  llvm::Value *read(const Expr &Access, unsigned Member, Point P,
                    llvm::Value *When);
  void write(const Expr &Access, unsigned Member, Point P,
             llvm::Value *Content);
  /// For one of the shape's unread targets.
  void writeWhere(llvm::Value *Mask, const Expr &Access, unsigned Member,
                  Point P, llvm::Value *Content);

  void beginIteration();
  void prefetchAhead();
  void endIteration();
  /// Emits a part of the iteration behind a branch. What it reads through here
  /// must have been read before.
  void when(llvm::Value *Test, llvm::function_ref<void()> Then);
  void endLoops();
  /// After the loops: whether any cell that they write is zero or NaN.
  llvm::Value *hasZeroOrNaN();
  /// Whether no store of the tile reaches memory before that.
  bool storesOnlyAtEnd() const;

  bool HasBranches = false;

private:
  using Use = std::pair<unsigned, Point>;
  struct Cell {
    Location Where;
    std::vector<Use> Readers, Writers;
    bool NeedsLoad = false, IsFleeting = false, IsReadFirst = false;
    /// What was written last, unless it has been read since.
    llvm::Value *Unread = nullptr;
    /// If so, it is stored only where it has changed.
    bool IsStoredConditionally = false;
    /// What it held before the loops, in that case.
    llvm::AllocaInst *Original = nullptr;
    /// Or, if it is never read, the lanes that have stored to it.
    llvm::AllocaInst *Stored = nullptr;
    llvm::Value *Current = nullptr;
    /// Carries its value into the next iteration: its own if it is hoisted, or
    /// else that of the cell which it will then be.
    llvm::AllocaInst *Carrier = nullptr;
    Cell *Becomes = nullptr;
    /// The transposed blocks that it is loaded and stored in, if any.
    std::vector<Cell *> LoadedWith, StoredWith;
    /// Two vectors of its row that hold all of its lanes, if it is not loaded.
    Cell *Left = nullptr, *Right = nullptr;
  };
  /// The array, the type, and the subscripts at the point.
  using Key = std::tuple<ArrayId, ValueType, std::vector<Poly>>;
  /// Cells whose addresses differ by constants, by those constants.
  using Rows =
      std::map<std::tuple<ArrayId, ValueType, Poly>, std::map<int64_t, Cell *>>;

  Rows rowsOf(llvm::function_ref<bool(const Cell &)> IsWanted) const;
  Key keyOf(const Expr &Access, unsigned Member, Point P) const;
  void note(const Expr &Access, unsigned Member, Point P, bool IsWrite);
  bool isPacked(const Cell &C) const;
  bool sparesRepeatOthers() const;
  void findBlocks(bool ForStores);
  void findOverlapping();
  llvm::Value *shuffled(const Cell &C);
  void addCarrier(Cell &C, llvm::Value *Initial);
  void findCarried(llvm::Value *First);
  int shiftOf(const Expr &Access, unsigned Member) const;
  llvm::Value *readShifted(const Expr &Access, unsigned Member, Point P,
                           int Shift, llvm::Value *Mask);
  llvm::Value *maskOf(const Cell &C, const std::vector<Use> &Uses);
  void fetch(Cell &C);
  void keepComputed(llvm::Value *Overwritten);
  llvm::Value *hasChanged(const Cell &C, llvm::Value *Mask);
  void storeChanged(const Cell &C, llvm::Value *Mask);
  void flush(bool Hoisted);
  llvm::Value *nearestActiveCopy(unsigned Copy);

  Points &At;
  Slides Passing;
  std::map<Key, Cell> Table;
  /// In the order of their first use.
  std::vector<Cell *> Order;
};

/// Calls Visit for each member and point, in the order in which they run.
void forEachUse(
    const Points &At,
    llvm::function_ref<void(unsigned, llvm::ArrayRef<Point>)> Visit);

} // namespace facet

#endif
