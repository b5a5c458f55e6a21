"""The exports of every game's app, under the names by which oTree's Data tab finds them."""

from coordlab.lab.admin import exports as _exports

custom_export = _exports.for_otree(_exports.decisions)
custom_export_payments = _exports.for_otree(_exports.payments)
custom_export_survey = _exports.for_otree(_exports.survey)
custom_export_flow = _exports.for_otree(_exports.flow)
custom_export_fields = _exports.for_otree(_exports.fields)
custom_export_chat = _exports.for_otree(_exports.chat)
custom_export_absences = _exports.for_otree(_exports.absences)
custom_export_llm_calls = _exports.for_otree(_exports.llm_calls)
