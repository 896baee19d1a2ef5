"""The definitions, by brute force. A pattern is a tuple of sorted tuples; results map patterns to supports."""

from itertools import pairwise


def contains(sequence, pattern, max_gap=None):
    ends = None
    for wanted in map(set, pattern):
        places = range(len(sequence)) if ends is None else _within(ends, max_gap or len(sequence), len(sequence))
        ends = [place for place in places if wanted.issubset(sequence[place])]
        if not ends:
            return False
    return True


def _within(ends, gap, size):
    """The places that lie at most `gap` after one of the ends."""
    for end, following in zip(ends, [*ends[1:], size - 1], strict=True):
        yield from range(end + 1, min(end + gap, following) + 1)


def length(pattern):
    return sum(map(len, pattern))


def frequent(sequences, min_support, max_length=None, max_gap=None):
    """Grows patterns at their end, which never raises support, with or without a gap limit."""
    alphabet = sorted({item for sequence in sequences for items in sequence for item in items})
    found, waiting = {}, [(((item,),), sequences) for item in alphabet]
    while waiting:
        pattern, candidates = waiting.pop()
        holders = [sequence for sequence in candidates if contains(sequence, pattern, max_gap)]
        if len(holders) >= min_support:
            found[pattern] = len(holders)
            if length(pattern) != max_length:
                longer = [(*pattern, (item,)) for item in alphabet]
                longer += [(*pattern[:-1], (*pattern[-1], item)) for item in alphabet if item > pattern[-1][-1]]
                waiting += [(each, holders) for each in longer]
    return found


def _covers(outer, inner):
    return length(outer) > length(inner) and contains(outer, inner)


def closed(found):
    return {p: n for p, n in found.items() if not any(m == n and _covers(q, p) for q, m in found.items())}


def maximal(found):
    return {p: n for p, n in found.items() if not any(_covers(q, p) for q in found)}


def delta_closed(found, delta):
    """The paper's procedure: by rising support, each pattern still standing removes those close to it."""
    standing = closed(found)
    for outer in sorted(standing, key=standing.get):
        if outer in standing:
            bound = standing[outer] + delta
            standing = {p: n for p, n in standing.items() if not (n <= bound and _covers(outer, p))}
    return standing


def delta_closed_with_gaps(found, delta):
    """Under a gap limit a longer pattern can be the more frequent one, so length sets the order."""
    standing = {}
    for pattern, support in sorted(closed(found).items(), key=lambda entry: -length(entry[0])):
        if not any(abs(n - support) <= delta and _covers(q, pattern) for q, n in standing.items()):
            standing[pattern] = support
    return standing


def mine(sequences, min_support, kind="closed", delta=None, endings=None, max_length=None, max_gap=None):
    found = frequent(sequences, min_support, max_length, max_gap)
    if endings is not None:
        found = {pattern: support for pattern, support in found.items() if set(pattern[-1]) & set(endings)}
    return select(found, kind, delta, max_gap)


def select(found, kind="closed", delta=None, max_gap=None):
    if delta is not None:
        return delta_closed_with_gaps(found, delta) if max_gap else delta_closed(found, delta)
    return {"frequent": dict, "closed": closed, "maximal": maximal}[kind](found)


def as_dict(found):
    """A search's result in the oracle's form."""
    result = {tuple(sets_of(found.patterns, index)): int(found.supports[index]) for index in range(found.size)}
    assert len(result) == found.size, "a pattern was reported twice"
    return result


def sets_of(sequences, row):
    items, set_offsets, offsets = sequences
    bounds = set_offsets[offsets[row] : offsets[row + 1] + 1].tolist()
    return [tuple(items[start:end].tolist()) for start, end in pairwise(bounds)]
