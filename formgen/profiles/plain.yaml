# Labels that many corpora and taggers use. Case does not matter.
name: plain
roles:
  condition: [Problem, Condition, Finding, Symptom, Sign, Sintoma]
  disease: [Disease, Disorder, Diagnosis, SpecificDisease, DiseaseClass, Enfermedad]
  body_part: [Anatomy, Body_part, BodyPart, Site]
  test: [Test]
  result: [Result, Value]
  unit: [Unit]
  drug: [Drug, Chemical, Farmaco]
  dose: [Dose, Dosage, Strength, Frequency, Route]
  duration: [Duration]
  procedure: [Treatment, Procedure, Procedimiento]
relations:
  result: [pertains_to, result_of]
  dose: [dose_of, Dosage-Drug, Strength-Drug, Frequency-Drug, Route-Drug, Duration-Drug]
