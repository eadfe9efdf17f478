// What the generated code and Race.cpp agree on.

#ifndef FACET_RUNTIME_RACE_H
#define FACET_RUNTIME_RACE_H

namespace facet::race {

/// A nest has a table of zeros at first. A call has a ticket, whose first word
/// is not null if the call is timed.
constexpr unsigned Classes = 128, TableBytes = 16 * Classes, TicketBytes = 24;
/// The byte of the ticket that says that the guard has passed.
constexpr unsigned PassedAt = 8;

/// The unit of logarithms.
constexpr int Doubling = 256;

/// The fast version, or why the original runs. One that is behind may still
/// win.
enum class Choice : int { Fast, Unlikely, OnTrial, Behind, Lost };

} // namespace facet::race

#endif
