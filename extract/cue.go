package extract

// cue is a set of the pack's lists; a phrase has the cues of every list that holds it.
type cue uint64

const (
	cueFunction cue = 1 << iota
	cueArticle
	cueOf
	cueAt
	cueAnd
	cueOr
	cueCopula
	cueVerb
	cueReport
	cueSeen
	cueAdverb
	cueShortened
	cueOrdinary
	cueNumber
	cueMonth
	cueHeading

	cueNegateList
	cueNegateNear
	cueNegateWord
	cueNegateAfter
	cueNegateAnswer
	cuePseudo
	cueScopeEnd
	cueScopeLast
	cueAffirm
	cueHedgeBefore
	cueHedgeAfter
	cueHypothesisBefore
	cueHypothesisAfter
	cueGeneric
	cueOther
	cuePatient
	cuePastBefore
	cuePastAround
	cueCurrent
	cueEndedBefore
	cueEndedAfter
	cueDrugHome
	cueDrugGiven
	cueAction

	cueDiagnosisBefore
	cueDiagnosisAfter
	cueDiagnosisWeak
	cueDiagnosisNone

	cueUnit
	cuePer
	cueComparator
	cueRangeTo
	cueBetween
	cueLink
	cueThen
	cueReference
	cueRespectively
	cueResult
	cueDegree
	cueResultFor
	cueValueName
	cueAge
	cueLasting
	cueOrdinal
	cueChange
	cueBox
	cueUnanswered
)

// cueLists names the list behind each cue; docs/languages.md explains them.
var cueLists = map[string]cue{
	"function": cueFunction, "article": cueArticle | cueFunction, "of": cueOf | cueFunction, "at": cueAt | cueFunction,
	"and": cueAnd | cueFunction, "or": cueOr | cueFunction, "copula": cueCopula, "verb": cueVerb,
	"verb.report": cueReport | cueVerb, "verb.seen": cueSeen, "adverb": cueAdverb, "shortened": cueShortened,
	"ordinary": cueOrdinary, "number": cueNumber, "month": cueMonth, "heading": cueHeading,

	"negation.list": cueNegateList, "negation.near": cueNegateNear, "negation.word": cueNegateWord,
	"negation.after": cueNegateAfter, "negation.answer": cueNegateAnswer, "pseudo": cuePseudo,
	"scope.end": cueScopeEnd, "scope.last": cueScopeLast, "affirm": cueAffirm,
	"hedge.before": cueHedgeBefore, "hedge.after": cueHedgeAfter,
	"hypothetical.before": cueHypothesisBefore, "hypothetical.after": cueHypothesisAfter, "generic": cueGeneric,
	"other": cueOther, "patient": cuePatient, "past.before": cuePastBefore, "past.around": cuePastAround,
	"current": cueCurrent, "ended.before": cueEndedBefore, "ended.after": cueEndedAfter,
	"drug.home": cueDrugHome, "drug.given": cueDrugGiven, "action": cueAction,

	"diagnosis.before": cueDiagnosisBefore, "diagnosis.after": cueDiagnosisAfter, "diagnosis.weak": cueDiagnosisWeak,
	"diagnosis.none": cueDiagnosisNone,

	"unit": cueUnit, "unit.per": cuePer, "comparator": cueComparator, "range.to": cueRangeTo, "range.between": cueBetween,
	"value.link": cueLink, "value.then": cueThen, "value.reference": cueReference, "value.respectively": cueRespectively,
	"value.name": cueValueName, "value.age": cueAge, "lasting": cueLasting, "ordinal": cueOrdinal,
	"value.change": cueChange, "box": cueBox, "unanswered": cueUnanswered,
	"result": cueResult, "result.degree": cueDegree, "result.for": cueResultFor,
}

const (
	cueNegateBefore = cueNegateList | cueNegateNear | cueNegateWord
	cueJoin         = cueAnd | cueOr
	// cueQualifiers compete for the longest match, which is how a pseudo-negation hides the negation in it.
	cueQualifiers = cueNegateBefore | cueNegateAfter | cueNegateAnswer | cuePseudo | cueHedgeBefore | cueHedgeAfter |
		cueHypothesisBefore | cueHypothesisAfter | cueGeneric | cueOther | cuePastBefore | cuePastAround |
		cueEndedBefore | cueEndedAfter | cueDrugHome | cueDrugGiven
	// cueDeed marks the words that tell of something done, which a cue for an earlier deed is not about.
	cueDeed = cueAction | cueDrugGiven | cueEndedBefore | cueEndedAfter
	// cueGrammar marks the words that are never part of a name.
	cueGrammar = cueFunction | cueCopula | cueVerb | cueSeen | cueAdverb
)
