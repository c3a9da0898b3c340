//! What all models on a board share; and puzzles, rule sets and problems, with the questions that are put to them.
//!
//! A case's first inputs choose the state `s` to start from, and a depth that its number of moves can afford.

use super::author::{Author, tight};
use super::board::{Board, COUNTING, Layout, Oddity, Position, list};
use super::choices::Choices;
use super::comparison::{Case, Input, Reference};
use super::moves::Move;
use super::patterns::Sides;

/// About how many cells, over all its states, one search may look at in the interpreter and in native code.
const INTERPRETED_CELLS: usize = 6_000;
pub const NATIVE_CELLS: usize = 600_000;

const ANY_POSITION: &[Position] = {
    use Position::*;
    &[Crowded, Crowded, Walled, Walled, Cluster, Scattered]
};

const AFFORDING: &str = "
fn affordable(choices, nodes) =
  max([1] ++ [d for d in 1..7 if max(3, choices) ** min(d, 5) * 2 ** max(0, d - 5) <= nodes])
";

impl Author {
    pub fn mover_and_opponent(&mut self, has_players: bool) -> Sides {
        let [first, second] = self.board.sides();
        let choice = |a, b| format!("if {} {{ {a} }} else {{ {b} }}", self.is_first);
        let (mover, opponent) = (choice(first, second), choice(second, first));
        let mover = self.derived("me", if has_players { "turn" } else { &mover });
        let opponent = self.board.opposite(&mover).filter(|_| self.chance(50)).unwrap_or(opponent);
        [mover, self.derived("you", &opponent)]
    }

    pub fn players(&self) -> Sides {
        self.board.sides().map(tight)
    }

    fn position(&mut self, kinds: &[Position], oddity: Oddity) -> Vec<(&'static str, String)> {
        let (kind, seed) = (self.choices.one_of(kinds), self.below(1 << 20));
        self.board.variables().iter().copied().zip(self.board.values(kind, oddity, seed)).collect()
    }

    fn arguments(&mut self, kinds: &[Position], oddity: Oddity) -> String {
        let values = self.position(kinds, oddity);
        values.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", ")
    }

    pub fn declare_state(&mut self) {
        use Position::*;
        let values = self.position(&[Bare, Bare, Sparse, Cluster, Crowded, Crowded, Walled, Scattered], Oddity::None);
        self.members.extend(values.iter().map(|(name, value)| format!("state {name} = {value}")));
    }

    pub fn some_moves(&mut self, sides: &Sides) -> Vec<Move> {
        (0..self.choices.one_of(&[1, 1, 1, 2, 2, 3])).map(|_| self.some_move(sides)).collect()
    }

    pub fn perhaps_derived(&mut self, value: String) -> String {
        if self.chance(40) { self.derived("known", &value) } else { value }
    }

    /// A sum of scores with unlike weights, so that a fault in one is not lost.
    pub fn estimate(&mut self, sides: &Sides) -> String {
        let weights = &["", "37 * ", "1009 * "][..self.choices.one_of(&[1, 1, 2, 3])];
        let terms = weights.iter().map(|weight| match self.chance(30) {
            true => format!("{weight}{}", tight(&self.part(|this| this.score(sides)))),
            false => format!("{weight}({})", self.for_both(sides, Author::score).join(&self.pick(&[" - ", " - 3 * "]))),
        });
        terms.collect::<Vec<_>>().join(" + ")
    }

    /// Inputs that leave in `s` the first of some starts in which there is something to search.
    fn choose_start(&mut self, is_as_declared: bool) -> Vec<Input> {
        use Oddity::*;
        let oddity =
            self.choices.one_of(&[None, None, None, None, Aliens, Aliens, Aliens, MoreRows, FewerRows, OneLongRow]);
        let oddity = if is_as_declared { None } else { oddity };
        let mut starts = Vec::from_iter(is_as_declared.then(|| "subject".to_owned()));
        for kinds in [ANY_POSITION; 4].into_iter().chain([&[Position::Cluster, Position::Sparse][..]; 6]) {
            starts.push(format!("at(subject, {})", self.part(|this| this.arguments(kinds, oddity))));
        }
        let mut inputs = vec![format!("var s = {}", starts[0])];
        if !self.chance(8) {
            let starts = list(starts);
            inputs.push(format!("for start in {starts} {{ s = start; if is_worth_searching(s) {{ break }} }}"));
        }
        if self.chance(35) {
            let (length, k) = (self.pick(&[1, 2, 5, 9]), self.below(100));
            inputs.push(format!(
                "for k in 1..{length} {{ let names = moves(s); if names == [] {{ break }}; \
                 let next = after(s, [names[(k * k + {k}) % len(names)]]); \
                 if is_worth_searching(next) {{ s = next }} }}"
            ));
        }
        let depths =
            [INTERPRETED_CELLS, NATIVE_CELLS].map(|work| format!("affordable(len(moves(s)), {})", work / self.effort));
        inputs.push("var (depth, deep) = (1, 2)".to_owned());
        inputs.push(format!("(depth, deep) = ({})", depths.join(", ")));
        inputs.into_iter().map(Input::preparing).collect()
    }

    pub fn case(mut self, heading: &str, inputs: Vec<Input>) -> (Case, Choices) {
        self.top_level.push(AFFORDING.trim().to_owned());
        (Case { rules: self.program(heading), inputs }, self.choices)
    }

    /// A start and some questions about it. A second start meets the code that was compiled for the first.
    pub fn rounds(&mut self, questions: impl Fn(&mut Author) -> Vec<Input>) -> Vec<Input> {
        self.top_level.push("fn is_worth_searching(s) = not s.is_over() and len(moves(s)) > 1".to_owned());
        let mut inputs = Vec::new();
        let rounds: &[bool] = self.choices.one_of(&[&[true][..], &[false], &[true, false]]);
        for &is_as_declared in rounds {
            inputs.extend(self.part(|this| this.choose_start(is_as_declared)));
            inputs.extend(self.part(&questions));
        }
        inputs
    }
}

pub fn puzzle(mut choices: Choices) -> (Case, Choices) {
    let board = Board::new(&mut choices, true);
    let is_first = choices.one_of(&["true", "left % 2 == 0"]);
    let mut author = Author::new(choices, board, is_first);
    author.members.push("state left = 98".to_owned());
    author.part(Author::declare_state);
    let sides = author.part(|author| author.mover_and_opponent(false));
    for made in author.some_moves(&sides) {
        let heading = author.part(|author| author.heading(&made, &["left > 0"]));
        author.members.push(format!("{heading} {{\n{}\nleft -= 1\n}}", made.statements.join("\n")));
    }
    let goal = match author.chance(40) {
        true => format!("({}) % 13 == 5", author.part(|author| author.estimate(&author.players()))),
        false => author.part(|author| author.victory(&author.players())),
    };
    author.members.extend([format!("goal: {goal}"), format!("fn is_over() = {goal}")]);
    let inputs = author.rounds(|author| {
        let shallow = ["census(at(s, left: depth))", "solve(at(s, left: depth))", "reachable(at(s, left: depth))"];
        let deep = ["census(at(s, left: deep))", "solve(at(s, left: deep))"];
        vec![
            Input::asking(Reference::Interpreter, author.pick(&shallow)),
            Input::asking(Reference::PlainNative, author.pick(&deep)),
        ]
    });
    let heading = format!("puzzle subject{}", author.board.parameters());
    author.case(&heading, inputs)
}

pub fn rule_set(mut choices: Choices) -> (Case, Choices) {
    let board = Board::new(&mut choices, false);
    let (kind, is_first) = choices.one_of(&[("impartial", "left % 2 == 0"), ("partizan", "turn == Left")]);
    let mut author = Author::new(choices, board, is_first);
    let (variables, sides) = (author.board.variables(), author.part(|author| author.mover_and_opponent(false)));
    let (parameters, copies) = (variables.join(", "), variables.iter().map(|name| format!("var {name} = {name}\n")));
    let copies: String = copies.collect();
    for made in author.some_moves(&sides) {
        let heading = author.part(|author| author.heading(&made, &["left > 0"]));
        let call = format!("{}({})", author.fresh("moved"), made.names().join(", "));
        let body = made.statements.join("\n");
        author
            .members
            .push(format!("{heading} => {call}\nfn {call} {{\n{copies}{body}\nsubject({parameters}, left - 1)\n}}"));
    }
    let player = if kind == "partizan" { ", Left" } else { "" };
    let mut inputs = Vec::new();
    for oddity in [Oddity::None, author.choices.one_of(&[Oddity::None, Oddity::Aliens, Oddity::MoreRows])] {
        let arguments = author.part(|author| author.arguments(ANY_POSITION, oddity));
        let options = format!("options(subject({arguments}, left: 2){player})");
        let depth = format!("affordable(2 * len({options}), {})", INTERPRETED_CELLS / author.effort);
        inputs.push(Input::asking(Reference::Interpreter, options));
        inputs.push(Input::asking(Reference::Interpreter, format!("value(subject({arguments}, left: {depth}))")));
    }
    author.case(&format!("{kind} subject({parameters}, left)"), inputs)
}

pub fn problem(mut choices: Choices) -> (Case, Choices) {
    let mut board = Board::new(&mut choices, true);
    (board.layout, board.marks) = (Layout::Flat, COUNTING);
    let (genes, cells) = (format!("{} * {}", board.h, board.w), board.rows * board.columns);
    let mut author = Author::new(choices, board, "true");
    let has_moves = author.chance(25);
    let domain =
        author.pick(&[format!("ints({genes}, 0, 3)"), format!("ints({genes}, 0, 2)"), format!("bits({genes})")]);
    author.members.push(format!("state board in {domain}"));
    let sides = author.players();
    if has_moves {
        for made in author.some_moves(&sides) {
            let heading = author.part(|author| author.heading(&made, &[]));
            author.members.push(format!("{heading} {{\n{}\n}}", made.statements.join("\n")));
        }
    }
    let (direction, objective) =
        (author.pick(&["maximize", "minimize"]), author.part(|author| author.estimate(&sides)));
    author.members.push(format!("{direction}: {objective}"));
    if author.chance(40) {
        let victory = author.part(|author| author.victory(&sides));
        let clause = author.pick(&["require: not", "require:", "goal:"]);
        author.members.push(format!("{clause} {}", tight(&victory)));
    }
    let sparse = list((0..cells).map(|cell| usize::from(cell % 7 == 3)));
    let questions = [(Reference::Interpreter, INTERPRETED_CELLS), (Reference::PlainNative, NATIVE_CELLS / 4)];
    let inputs = [questions, questions].concat().into_iter().map(|(reference, work)| {
        let start = author.pick(&["subject".to_owned(), format!("at(subject, board: {sparse})")]);
        let search =
            author.pick(&["annealing", "climb(rule: FirstChoice)", "climb", "genetic(population: 6)", "exhaustive"]);
        Input::asking(reference, format!("solve({start}, {search}(budget: {}))", work.div_ceil(author.effort)))
    });
    let (inputs, heading) = (inputs.collect(), format!("problem subject{}", author.board.parameters()));
    author.case(&heading, inputs)
}
