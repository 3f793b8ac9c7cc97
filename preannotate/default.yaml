# The 15 classes of Anetta (2023, 2024), which extend the core types of Apache cTAKES.
classes:
  - {label: AnatomicalSite_name, finds: [site]}
  - {label: AnatomicalSite_laterality, finds: [side]}
  - {label: DiseaseDisorder, finds: [disease]}
  - {label: SignSymptom, finds: [finding]}
  - {label: Procedure, finds: [procedure]}
  - {label: Lab_name, finds: [test]}
  - {label: Lab_value, finds: [value]}
  - {label: Lab_unit, finds: [unit]}
  - {label: Medication_name, finds: [drug]}
  - {label: Medication_strength, finds: [strength]}
  - {label: Medication_dosage, finds: [dosage]}
  - {label: Medication_instruction, finds: [instruction]}
  - {label: Abbreviation, finds: [abbreviation]}
  - {label: DateTime, finds: [date, time, duration]}
  - {label: Negation, finds: [negation]}
