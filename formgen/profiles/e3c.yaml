# The European Clinical Case Corpus (Magnini et al.), as Ferrazzi et al. use it.
name: e3c
roles:
  condition: [CLINENTITY]
  body_part: [BODYPART]
  # A result may pertain to a span of any layer.
  test: [EVENT, CLINENTITY, BODYPART, ACTOR, TIMEX3, RML]
  result: [RML]
  qualifier: [EVENT]
relations:
  result: [PERTAINS, PERTAINS-TO, PERTAINS_TO, PERTAINSTO]
attributes:
  polarity:
    POS: [positive]
    NEG: [negative]
  contextualModality:
    ACTUAL: [actual]
    HEDGED: [hedged]
    HYPOTHETICAL: [hypothetical]
    HYPOTHETICAL-IF: [hypothetical]
    HYPOTHETICAL-OTHER: [hypothetical]
    GENERIC: [generic]
  permanence:
    PERMANENT: [permanent]
    FINITE: [finite]
