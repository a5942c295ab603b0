"""What puts a run's figures in doubt. These warnings stand beside the figures wherever they are shown."""

from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.batch.export_faults import export_warnings
from samepoint.core.run import Run
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.panel import Recorded
from samepoint.report.sentences import RECALL_READS_LOW
from samepoint.wording import count, some


def warnings_about(run: Run, analysis: Analysis) -> list[str]:
    warnings = [RECALL_READS_LOW] if analysis.people_saw_bots else []
    warnings += export_warnings([cell for inputs in (run.plan.inputs, *run.plan.also) for cell in inputs.batch.cells])
    warnings += [
        warning
        for inputs in (run.plan.inputs, *run.plan.also)
        for warning in (*inputs.labels.warnings, *inputs.ratings.warnings)
    ]
    if any(judge.embedded for judge in run.plan.panel.judges):
        texts = {text for pair in analysis.pairs for text in (pair.comment, pair.finding_text) if text}
        if foreign := sum(not looks_english(text) for text in texts):
            warnings.append(
                f"Warning: {count(foreign, 'text')} may not be in English, the only language that this judge knows."
            )
    if run.plan.also and any(isinstance(member, Recorded) for member in run.plan.panel.members):
        warnings.append(
            "Warning: each batch has recorded verdicts of its own, and nothing but their name shows them to be one "
            "judge's. If they are not, the figures mix judges."
        )
    if analysis.findings.unknown_ids and not is_audited(analysis):
        warnings.append(f"Warning: {about_unknown_ids(analysis)} If an import changed their texts, undo it.")
    if (audit := analysis.audit) and audit.basis is not Basis.AUDIT and audit.from_source and audit.from_rater:
        warnings.append(
            f"Warning: the source gave {count(audit.from_source, 'opinion')}, and the rater {audit.from_rater:,}. "
            "Where reviewers differ in that mix, it may explain a difference. An audit removes the doubt."
        )
    if doubtful := analysis.findings.doubtful_ids:
        warnings.append(
            f"Warning: {count(len(doubtful), 'rating')} may have been given to the same words about other code, since "
            f"an id knows no line: {some(doubtful)}. Where a tool's messages are fixed, add the line to each."
        )
    return warnings


def is_audited(analysis: Analysis) -> bool:
    return analysis.audit is not None and analysis.audit.basis is Basis.AUDIT


def about_unknown_ids(analysis: Analysis) -> str:
    unknown = count(analysis.findings.unknown_ids, "finding")
    return f"The ratings name {unknown} that the batch no longer has. They stay in their files."
