# The 15 classes of Anetta's Czech health records, and the cTAKES types that they come from.
name: ctakes
roles:
  condition: [SignSymptom, SignSymptomMention]
  disease: [DiseaseDisorder, DiseaseDisorderMention]
  body_part: [AnatomicalSite_name, AnatomicalSite, AnatomicalSiteMention]
  detail: [AnatomicalSite_laterality]
  test: [Lab_name, Lab, LabMention]
  result: [Lab_value, LabValueModifier]
  unit: [Lab_unit]
  drug: [Medication_name, Medication, MedicationMention]
  dose: [Medication_strength, Medication_dosage, Medication_instruction, MedicationStrengthModifier, MedicationDosageModifier, MedicationFrequencyModifier]
  duration: [MedicationDurationModifier]
  procedure: [Procedure, ProcedureMention]
  negation: [Negation]
  ignored: [Abbreviation, DateTime]
relations:
  result: [pertains_to, result_of]
  dose: [dose_of]
attributes:
  polarity:
    "1": [positive]
    "-1": [negative]
  uncertainty:
    "0": [actual]
    "1": [hedged]
  conditional:
    "true": [hypothetical]
  generic:
    "true": [generic]
  subject:
    patient: [patient]
    family_member: [other]
    donor_family_member: [other]
    donor_other: [other]
    other: [other]
  historyOf:
    "1": [past]
