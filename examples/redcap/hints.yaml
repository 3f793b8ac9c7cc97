slp:
  synonyms: [insomnia, trouble sleeping]
