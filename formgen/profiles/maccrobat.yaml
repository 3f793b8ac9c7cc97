# MACCROBAT (Caufield et al.): English case reports in brat.
name: maccrobat
roles:
  condition: [Sign_symptom]
  disease: [Disease_disorder]
  past: [History]
  family: [Family_history]
  body_part: [Biological_structure]
  detail: [Detailed_description]
  test: [Diagnostic_procedure]
  result: [Lab_value, Qualitative_concept, Quantitative_concept, Distance, Area, Volume, Mass, Weight, Height]
  drug: [Medication]
  dose: [Dosage, Frequency, Administration]
  duration: [Duration]
  procedure: [Therapeutic_procedure]
relations:
  result: [MODIFY]
  dose: [MODIFY]
  detail: [MODIFY]
attributes:
  POLARITY:
    POS: [positive, actual]
    NEG: [negative, actual]
    MAYBE_POS: [positive, hedged]
    MAYBE_NEG: [negative, hedged]
    UNCERTAIN: [positive, hypothetical]
unmarked: [positive, actual]
