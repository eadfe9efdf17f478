#ifndef FACET_EMIT_RACE_H
#define FACET_EMIT_RACE_H

#include "emit/Guard.h"

namespace facet {

/// A short call that has lost raises a bar, which later calls must clear before
/// they ask again. The caller tests it in line. This makes the word that holds
/// it.
llvm::GlobalVariable *addBar(Frame &F);
bool isBar(const llvm::Value &V);
/// Whether the call has enough work, and more than the bar.
llvm::Value *clearsBar(Frame &F, llvm::Value *IsEnough);

/// A new table of results, and the race::Choice that it gives for this call.
struct RaceEntry {
  llvm::GlobalVariable *Table;
  llvm::Value *Choice;
};
/// Extents points to Rank words. The original cannot do one of their instances
/// in Unbeatable cycles.
RaceEntry askRace(llvm::IRBuilder<> &B, llvm::Value *Ticket,
                  llvm::Value *Extents, unsigned Rank, llvm::Value *IsFavoured,
                  double Unbeatable);
void markPassed(llvm::IRBuilder<> &B, llvm::Value *Ticket, bool HasPassed);

/// Leaves for the original loops if the plan's race says so. Returns the nest's
/// table of results.
llvm::GlobalVariable *enterRace(Frame &F, Guard &G, llvm::Value *IsFavoured);

/// Notes that the guard has let the call in.
void startRace(Frame &F);
/// Makes the call count as one that the guard has turned away after all.
void withdrawFromRace(Frame &F);

/// The caller's side: a ticket for the fast version's last parameter, cleared
/// at the end of Entry and handed in at the end of Exit.
llvm::Value *addTicket(llvm::BasicBlock &Entry, llvm::BasicBlock &Exit,
                       const llvm::DebugLoc &Place);

} // namespace facet

#endif
