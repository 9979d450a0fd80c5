//! Turns an answer into moves, or says why it does not fit the box. No key has been pressed yet.

use super::shown::page_on_show;
use super::{BoxStyle, Item, Menu, Move, ShownBox};
use crate::respond::{Answer, Choice};
use crate::status::Ask;
use crate::text::without_controls;
use crate::tracker::Question;
use crate::typing::ESCAPE_KEY;

/// An option with a higher number has no key of its own.
const LAST_DIGIT: u32 = 9;

/// All that an answer takes.
#[derive(Debug, Default)]
pub struct Plan {
    pub moves: Vec<Move>,
    /// A reason that the box has no field for. It follows as a prompt.
    pub prompt: Option<String>,
}

impl From<Vec<Move>> for Plan {
    fn from(moves: Vec<Move>) -> Self {
        Self {
            moves,
            prompt: None,
        }
    }
}

pub fn plan(answer: &Answer, shown: &ShownBox, style: &BoxStyle) -> Result<Plan, String> {
    let text = answer.text.as_deref().map(without_controls);
    let text = text.as_deref().map(str::trim);
    let choices = &answer.choices[..];
    if shown.ask == Ask::Question {
        return questions(choices, text, shown, style).map(Plan::from);
    }
    match choices {
        [choice] if shown.ask == Ask::Dialog => dialog(choice, text, &shown.menu).map(Plan::from),
        [choice] => approval(choice, text, shown, style),
        [] => Err("this box takes no free answer; give a reason with `no --text`".to_owned()),
        _ => Err(format!("this box takes 1 choice, not {}", choices.len())),
    }
}

/// A permission or a plan.
fn approval(
    choice: &Choice,
    text: Option<&str>,
    shown: &ShownBox,
    style: &BoxStyle,
) -> Result<Plan, String> {
    let menu = &shown.menu;
    let refusal = menu.labelled(style.refusals).map(|item| item.number);
    let field = (style.open_reason_field)(menu);
    let field_number = field.as_ref().map(|(number, _)| *number);
    let chosen = match choice {
        Choice::No => None,
        Choice::Yes => {
            let reason = "no option of this box approves just this once; choose one by its number";
            Some(menu.labelled(style.approvals).ok_or(reason)?.number)
        }
        Choice::Options(numbers) => Some(one_option(numbers, menu)?),
    };
    let refuse = match refusal {
        Some(number) => pick(number, menu),
        None if menu.has_buttons => vec![Move::Press(ESCAPE_KEY), Move::Review],
        None => vec![Move::Press(ESCAPE_KEY)],
    };
    let Some(text) = text else {
        return match (chosen, field) {
            (None, _) => Ok(refuse.into()),
            (Some(number), Some((_, moves))) if moves == [Move::Pick(number)] => {
                Err(format!("option {number} needs --text"))
            }
            (Some(number), _) => Ok(pick(number, menu).into()),
        };
    };
    if chosen.is_some() && chosen != refusal && chosen != field_number {
        return Err("only a refusal takes --text at this box".to_owned());
    }
    if let Some((number, mut moves)) = field {
        moves.extend([Move::Write(number, text.to_owned()), Move::Enter(number)]);
        return Ok(moves.into());
    }
    let has_asker = shown.pending.is_some_and(|it| it.asker.is_some());
    if has_asker || style.subagent_mark.is_some_and(|it| menu.body.contains(it)) {
        let reason = "this subagent's box takes no reason, and a prompt would go to the main agent";
        return Err(reason.to_owned());
    }
    Ok(Plan {
        moves: refuse,
        prompt: Some(text.to_owned()),
    })
}

/// Nothing tells what a dialog's options do, so the user must name one. A digit may only select it.
fn dialog(choice: &Choice, text: Option<&str>, menu: &Menu) -> Result<Vec<Move>, String> {
    let Choice::Options(numbers) = choice else {
        return Err("a dialog takes no yes or no; choose an option by its number".to_owned());
    };
    if text.is_some() {
        return Err("a dialog takes no text".to_owned());
    }
    let number = one_option(numbers, menu)?;
    if menu.selected().is_none() {
        return Err("the options of this dialog are not recognised".to_owned());
    }
    Ok(vec![Move::Select(number), Move::Enter(number)])
}

fn one_option(numbers: &[u32], menu: &Menu) -> Result<u32, String> {
    match *numbers {
        [number] if menu.item(number).is_some() => Ok(number),
        [number] => Err(format!("the box shows no option {number}")),
        _ => Err("this box takes one option, not several".to_owned()),
    }
}

fn pick(number: u32, menu: &Menu) -> Vec<Move> {
    if menu.has_buttons {
        vec![Move::Select(number), Move::Enter(number), Move::Review]
    } else if number <= LAST_DIGIT {
        vec![Move::Pick(number)]
    } else {
        vec![Move::Select(number), Move::Enter(number)]
    }
}

fn questions(
    choices: &[Choice],
    text: Option<&str>,
    shown: &ShownBox,
    style: &BoxStyle,
) -> Result<Vec<Move>, String> {
    let on_screen = question_on_screen(&shown.menu, style);
    let questions = match shown.questions() {
        [] => on_screen.as_slice(),
        known => known,
    };
    let has_no = matches!(questions, [only] if option_named(only, "no").is_some());
    if choices == [Choice::No] && !has_no {
        return match text {
            None => Ok(vec![Move::Press(ESCAPE_KEY)]),
            Some(_) => Err("a question takes no reason; give --text alone to answer it".to_owned()),
        };
    }
    if questions.is_empty() {
        let reason = "vord cannot tell how many questions this box holds, or cannot fill in \
                      their kind; answer it in the session";
        return Err(reason.to_owned());
    }
    if page_on_show(&shown.menu, questions) != Some(0) {
        let reason = "the screen does not show the box's first question; answer it in the session";
        return Err(reason.to_owned());
    }
    let picks = picks(choices, text, questions)?;
    let mut moves: Vec<Move> = Vec::new();
    for (index, (question, numbers)) in questions.iter().zip(&picks).enumerate() {
        if index > 0 {
            moves.push(Move::Await(question.clone()));
        }
        let text = text.filter(|_| numbers.contains(&field_of(question)));
        if index == 0 {
            check_first_page(&shown.menu, question, text, style)?;
        }
        moves.extend(page(question, numbers, text, style));
    }
    moves.push(Move::Review);
    Ok(moves)
}

fn check_first_page(
    menu: &Menu,
    question: &Question,
    text: Option<&str>,
    style: &BoxStyle,
) -> Result<(), String> {
    if question.is_multiple && style.answer_multiple.is_some() {
        return Ok(());
    }
    let field = field_of(question);
    let is_whole = (1..=field).all(|number| menu.item(number).is_some());
    if question.is_multiple && !is_whole {
        return Err("the session's window is too small to show what is ticked".to_owned());
    }
    let is_filled = |item: &Item| !style.is_empty_field(item);
    if text.is_some() && menu.item(field).is_some_and(is_filled) {
        return Err("the user has written in this box".to_owned());
    }
    Ok(())
}

/// The options to choose for each question, where that of the text field stands for `text`.
fn picks(
    choices: &[Choice],
    text: Option<&str>,
    questions: &[Question],
) -> Result<Vec<Vec<u32>>, String> {
    let mut picks: Vec<Vec<u32>> = Vec::new();
    for (choice, question) in choices.iter().zip(questions) {
        picks.push(options(choice, question)?);
    }
    if let Some(last) = questions.last()
        && text.is_some()
        && choices.len() + 1 == questions.len()
    {
        picks.push(vec![field_of(last)]);
    } else if choices.len() != questions.len() {
        let (wanted, given) = (questions.len(), choices.len());
        return Err(format!(
            "the box holds {wanted} question(s), and takes one choice for each, not {given}"
        ));
    }
    let pairs = picks.iter().zip(questions);
    let fields = pairs.filter(|(numbers, question)| numbers.contains(&field_of(question)));
    match (fields.count(), text) {
        (0, None) | (1, Some(_)) => Ok(picks),
        (0, Some(_)) => Err("no question is left for --text to answer".to_owned()),
        (1, None) => Err("the option for a free answer needs --text".to_owned()),
        _ => Err("only one question can have a free answer".to_owned()),
    }
}

fn options(choice: &Choice, question: &Question) -> Result<Vec<u32>, String> {
    let named = |word: &str| match option_named(question, word) {
        Some(number) => Ok(vec![number]),
        None => Err(format!(
            "the question has no option \"{word}\"; give a number"
        )),
    };
    let numbers = match choice {
        Choice::Yes => named("yes")?,
        Choice::No => named("no")?,
        Choice::Options(numbers) => numbers.clone(),
    };
    let offered = 1..=field_of(question).min(LAST_DIGIT);
    if let Some(unknown) = numbers.iter().find(|number| !offered.contains(number)) {
        return Err(format!("the question has no option {unknown}"));
    }
    if numbers.len() != 1 && !question.is_multiple {
        return Err("the question takes one option, not several".to_owned());
    }
    Ok(numbers)
}

/// The moves that answer one question, and leave its page.
fn page(question: &Question, numbers: &[u32], text: Option<&str>, style: &BoxStyle) -> Vec<Move> {
    if let Some(answer) = style.answer_multiple
        && question.is_multiple
    {
        return answer(question, numbers, text);
    }
    let field = field_of(question);
    let mut moves: Vec<Move> = Vec::new();
    if question.is_multiple {
        moves.extend((1..field).map(|number| Move::Tick(number, numbers.contains(&number))));
    }
    match text {
        Some(text) => {
            moves.extend((style.open_answer_field)(field, question.is_multiple));
            moves.push(Move::Write(field, text.to_owned()));
            if !question.is_multiple || style.enter_ticks_field {
                moves.push(Move::Enter(field));
            }
        }
        None if question.is_multiple => moves.push(Move::Tick(field, false)),
        None => moves.extend(numbers.iter().copied().flat_map(style.choose_answer)),
    }
    if question.is_multiple {
        moves.extend_from_slice(style.after_ticks);
    }
    moves
}

/// The question of a box that no signal has told of, if the screen shows that it is the only one.
fn question_on_screen(menu: &Menu, style: &BoxStyle) -> Option<Question> {
    let (field, own) = menu.items.split_last()?;
    let is_single = menu
        .body
        .trim_start()
        .starts_with(style.single_question_mark?);
    let is_whole = field.label.starts_with(style.answer_field) && menu.item(1).is_some();
    (is_single && is_whole).then(|| Question {
        text: menu.body.clone(),
        labels: own.iter().map(|item| item.label.clone()).collect(),
        is_multiple: field.is_ticked.is_some(),
    })
}

/// The number of the option that takes a free answer.
fn field_of(question: &Question) -> u32 {
    question.labels.len() as u32 + 1
}

fn option_named(question: &Question, word: &str) -> Option<u32> {
    let mut labels = (1..).zip(&question.labels);
    let (number, _) = labels.find(|(_, label)| label.eq_ignore_ascii_case(word))?;
    Some(number)
}
