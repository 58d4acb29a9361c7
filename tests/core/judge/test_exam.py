from sasi_core.judge import exam
from sasi_core.judge.wire import Verdict


def marks(cascade, flagged):
    answers = {
        passage.key("large"): [Verdict(sentence=n, kind="irony", grade=5) for n in flagged(*row)]
        for row in exam.questions()
        for passage in row[:1]
    }
    return exam.marks("large", answers, cascade.score_reviews)


def test_only_a_judge_that_reads_passes(shipped):
    cascade = shipped("cascade")
    knowing = marks(cascade, lambda _, truth: truth)
    assert knowing.is_pass and knowing.judge == 1
    assert not marks(cascade, lambda passage, _: range(len(passage.sentences))).is_pass
    assert not marks(cascade, lambda passage, _: [len(passage.sentences) - 1]).is_pass
    assert not exam.marks("large", {}, cascade.score_reviews).is_pass
