"""The promises, with a file for each kind. They import nothing of the product.

A promise is a function of a session's `Record`. For each case that it looks at, it yields whether
the promise was kept and a few words that say which case it was.
"""

from tests.promises.checks import (
    amounts,
    arrivals,
    formulas,
    limits,
    order,
    secrets,
    slips,
    statements,
    tables,
)
from tests.promises.record import in_each_set

PROMISES = {
    f"{kind.__name__.rpartition('.')[2]}: {promise.__name__.replace('_', ' ')}": (
        promise if kind is arrivals else in_each_set(promise)
    )
    for kind in (tables, formulas, limits, amounts, slips, secrets, statements, order, arrivals)
    for promise in kind.PROMISES
}
