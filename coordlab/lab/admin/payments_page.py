"""Our version of oTree's Payments tab."""

from decimal import Decimal
from html import escape

from otree.templating import render
from otree.views import admin
from starlette.responses import Response

from coordlab.lab.storage.state import lab
from coordlab.lab.web.earnings import accounts
from coordlab.texts.language import Money


class SessionPayments(admin.SessionPayments):
    """oTree's own page pays the fee to empty seats, and omits people who have lost their seat."""

    def render_to_response(self, context: dict[str, object]) -> Response:
        if not (stored := lab.store.find(self.session.code)):
            return super().render_to_response(context)
        codes, everyone = {n: code for code, n in stored.numbers.items()}, accounts(stored)
        paid = [owed.amount for owed in everyone if owed.amount]

        def money(amount: Decimal | float) -> Money:
            return Money(round(Decimal(amount), 2), stored.currency)

        rows = [
            {
                "code": codes.get(owed.seat or 0, ""),
                "label": escape(owed.label),
                "attendance": owed.attendance,
                "bonus": money(owed.bonus),
                "amount": money(owed.amount),
            }
            for owed in everyone
        ]
        variables = {
            "rows": rows,
            "fee": money(stored.live.design.participation_fee),
            "total": money(sum(paid)),
            "mean": money(sum(paid) / max(len(paid), 1)),
            "paid": len(paid),
        }
        return render("lab/Payments.html", context | variables)
