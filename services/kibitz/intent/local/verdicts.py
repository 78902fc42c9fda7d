"""Which items a message accepts and which it rejects."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.command_pb2 import VERB_ACCEPT, VERB_REJECT, Command
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.classifier import Act
from kibitz.intent.local.clauses import Clause
from kibitz.intent.tokens import Reference


def verdicts_in(
    clauses: Sequence[Clause], context: ReadingContext, *, asks_for_more: bool, asks_for_items: bool
) -> list[Command]:
    """ "Ok" and "no" mean less in a message that also asks for something."""
    accepting = [clause for clause in clauses if clause.act == Act.ACCEPT]
    rejecting = [clause for clause in clauses if clause.act == Act.REJECT]
    corrects = any(clause.has("instead") for clause in clauses) or any(map(is_bare, rejecting))
    only_acknowledges = not (accepting or rejecting or asks_for_more)
    if only_acknowledges:
        accepting = [clause for clause in clauses if clause.act == Act.ACKNOWLEDGE]
    if any(clause.holds(Reference) for clause in accepting):
        # "No, the second one" corrects; "I like the first, but it is too far" does not.
        rejecting = [clause for clause in rejecting if not is_bare(clause)]
    elif rejecting or asks_for_items:
        accepting = [clause for clause in accepting if not is_bare(clause) and not rejecting]
    if asks_for_more and not context.current:
        accepting = [clause for clause in accepting if clause.holds(Reference)]
    if context.state.accepted and set(context.current) <= set(context.state.accepted) and not asks_for_more:
        # "Anything else?" "No, thanks."
        accepting += [clause for clause in rejecting if is_bare(clause)]
        rejecting = [clause for clause in rejecting if not is_bare(clause)]

    named_accepted = [item_id for clause in accepting for item_id in clause.item_ids]
    rejected = _targets(rejecting, clauses, context, spared=named_accepted)
    rejected += [each for clause in rejecting for reference in clause.claims(Reference) for each in reference.namesakes]
    accepted = _targets(accepting, clauses, context, spared=[*rejected, *context.state.rejected])
    if only_acknowledges and set(accepted) <= set(context.state.accepted):
        # "Thanks, bye" takes no item a second time.
        accepted = []
    if accepted and corrects:
        rejected += [each for each in context.state.accepted if each in context.shown and each not in accepted]
    verdicts = [
        (VERB_REJECT, rejected, rejecting or accepting),
        (VERB_ACCEPT, [item_id for item_id in accepted if item_id not in rejected], accepting),
    ]
    return [Command(verb=verb, said=own[0].said, item_ids=dict.fromkeys(ids)) for verb, ids, own in verdicts if ids]


def is_bare(clause: Clause) -> bool:
    return all(token.is_a("answer", "negation", "filler", "addressee", "instead") for token in clause.tokens)


def _targets(
    judging: Sequence[Clause], clauses: Sequence[Clause], context: ReadingContext, spared: Sequence[str]
) -> list[str]:
    """The items named, else those that an earlier clause named, else the current ones."""
    if any(clause.holds(Reference) for clause in judging):
        return [item_id for clause in judging for item_id in clause.item_ids]
    if not judging:
        return []
    earlier = [clause.item_ids for clause in clauses[: clauses.index(judging[-1])] if clause.item_ids]
    if earlier and judging[-1].has_pronoun:
        return earlier[-1]
    # "Yes! Does the second one deliver?" says yes to the second.
    asked_about = [item_id for clause in clauses if clause.act == Act.INQUIRE for item_id in clause.item_ids]
    meant = [item_id for item_id in asked_about if item_id in context.current] if judging[0].act != Act.REJECT else []
    candidates = meant or [item_id for item_id in context.current if item_id not in asked_about]
    chosen = [item_id for item_id in candidates if item_id in context.state.accepted and judging[0].act != Act.REJECT]
    return [item_id for item_id in chosen or candidates if item_id not in spared]
