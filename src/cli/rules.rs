//! `explain` and `test`.

use rayon::prelude::*;

use super::args::Explain;
use super::{Exit, current_project, note, print};
use crate::engine::{self, Rules, Text};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::report::{counted, explain};

fn project_rules() -> Result<Rules> {
    let snapshot = current_project()?.work_tree();
    Rules::load(&snapshot, &Policy::load(&snapshot)?)
}

pub fn explain(args: &Explain) -> Result<Exit> {
    if args.facts {
        return print(|out| explain::facts(out, args.all)).map(|()| Exit::Clean);
    }
    let rules = project_rules()?;
    let Some(id) = &args.rule else { return print(|out| explain::list(out, &rules)).map(|()| Exit::Clean) };
    let (rule, level) = rules.with_levels().find(|(rule, _)| rule.id == *id).ok_or_else(|| {
        let failure =
            Failure::request(format!("no rule is named `{id}`")).with_help("`rolelint explain` lists the rules");
        failure.suggesting(id, rules.iter().map(|rule| rule.id.as_str()))
    })?;
    if args.source {
        print(|out| out.write_all(rule.text.as_str().as_bytes()))?;
    } else {
        let trials = engine::try_examples(rule, &rules)?;
        print(|out| explain::rule(out, rule, level, &trials))?;
    }
    Ok(Exit::Clean)
}

pub fn test() -> Result<Exit> {
    let rules = project_rules()?;
    let own: Vec<_> = rules.iter().filter(|rule| matches!(rule.text, Text::Project(_))).collect();
    let tried: Vec<_> = own.par_iter().map(|rule| engine::try_examples(rule, &rules)).collect();
    let tried: Vec<_> = own.iter().zip(tried).map(|(rule, trials)| Ok((rule, trials?))).collect::<Result<_>>()?;
    if own.is_empty() {
        note("note: the project has no rule files of its own; by default they are in .rolelint/rules");
    }
    for (rule, _) in tried.iter().filter(|(_, trials)| trials.is_empty()) {
        note(&format!("note: `{}` has no examples", rule.id));
    }
    let trials = || tried.iter().flat_map(|(rule, trials)| trials.iter().map(move |trial| (rule, trial)));
    let failed: Vec<_> = trials().filter(|(_, trial)| !trial.passed()).collect();
    print(|out| {
        failed.iter().try_for_each(|(rule, trial)| explain::failed_trial(out, rule, trial))?;
        writeln!(
            out,
            "{}: {} passed, {} failed",
            counted(own.len(), "rule"),
            trials().count() - failed.len(),
            failed.len()
        )
    })?;
    Ok(Exit::found_if(!failed.is_empty()))
}
