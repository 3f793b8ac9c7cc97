id: breathless
title: Breathlessness in the emergency department
lang: en
items:
  - {id: age, label: age, section: patient, type: number}
  - id: smoking
    label: smoking status
    section: patient
    type: choice
    options:
      - {code: never, label: never}
      - {code: former, label: former}
      - {code: current, label: current}
  - {id: admitted, label: date of admission, section: patient, type: date}

  - {id: diabetes, label: history of diabetes, section: history, type: yesno}
  - {id: lung_disease, label: chronic lung disease, section: history, type: yesno}
  - {id: allergy, label: history of allergy, section: history, type: yesno}
  - {id: antihypertensive, label: antihypertensive therapy, section: history, type: yesno}
  - {id: anticoagulant, label: anticoagulant or antiplatelet therapy, section: history, type: yesno}

  - {id: fever, label: fever, section: presentation, type: yesno}
  - {id: chest_pain, label: chest pain, section: presentation, type: yesno}
  - {id: digestive, label: gastrointestinal disorders, section: presentation, type: yesno}
  - id: heart_rate
    label: heart rate
    section: presentation
    type: choice
    options:
      - {code: slow, label: bradycardic}
      - {code: normal, label: normal}
      - {code: fast, label: tachycardic}
  - {id: spo2, label: oxygen saturation, section: presentation, type: number, unit: "%", pick: lowest}

  - {id: hb, label: haemoglobin, section: tests, type: number, unit: g/dl}
  - {id: crp, label: C-reactive protein, section: tests, type: result}
  - {id: ecg, label: "ECG, any abnormality", section: tests, type: yesno}

  - {id: antibiotic, label: antibiotic, section: outcome, type: text}
  - {id: pneumonia, label: pneumonia, section: outcome, type: diagnosis}
  - {id: heart_failure, label: heart failure, section: outcome, type: diagnosis}
  - {id: embolism, label: pulmonary embolism, section: outcome, type: diagnosis}
