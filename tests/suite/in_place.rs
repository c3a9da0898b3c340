//! Random programs that copy, change and put back lists, against a model in which every use is a copy.
//!
//! Both back ends change lists in place by one analysis, so comparing them with each other would not test it.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Folder, run_on_both};

const PRELUDE: &str = "
fn pushed(xs, x) = if len(xs) > 5 { xs[3..] } else { xs ++ [x] }
fn turned(xs) = xs[1..] ++ [xs[0]]
fn added(xs, ys) { var zs = xs; zs[0] = (zs[0] + ys[0]) % 100; zs }
fn fresh(n) = [n + k for k in 0..1]
";

/// The lists lie in two variables, a tuple, the rows of a list and the entries of a map.
const LISTS: usize = 8;
const NAMES: [&str; 4] = ["a", "b", "t.p", "t.q"];
const RESULTS: [(&str, &[usize]); 5] =
    [("a", &[0]), ("b", &[1]), ("t.q", &[3]), ("g[0], g[1]", &[4, 5]), ("m[(0, 0)], m[(1, 0)]", &[6, 7])];

struct State {
    lists: [Vec<usize>; LISTS],
    i: usize,
}

/// A piece of source, and what it gives or does in the model.
struct Code<T>(String, Box<dyn Fn(&mut State) -> T>);

fn code<T>(source: String, meaning: impl Fn(&mut State) -> T + 'static) -> Code<T> {
    Code(source, Box::new(meaning))
}

#[derive(PartialEq)]
enum Exit {
    Next,
    Break,
    Continue,
}

struct Writer(Xoshiro256PlusPlus);

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// A place, which its `choice` alone decides, so that it can be written twice.
    fn place(choice: usize) -> Code<usize> {
        let Some(choice) = choice.checked_sub(NAMES.len()) else {
            return code(NAMES[choice].to_owned(), move |_| choice);
        };
        let index = ["0", "i", "1 - i"][choice % 3];
        let source = if choice < 3 { format!("g[{index}]") } else { format!("m[({index}, 0)]") };
        code(source, move |state| NAMES.len() + choice / 3 * 2 + [0, state.i, 1 - state.i][choice % 3])
    }

    fn test(&mut self, depth: usize, favourite: usize) -> Code<bool> {
        let (Code(left, first), Code(right, second)) = (self.list(depth, favourite), self.list(depth, favourite));
        code(format!("len({left}) % 2 == 0 or {right}[0] % 3 == 0"), move |state| {
            first(state).len().is_multiple_of(2) || second(state)[0].is_multiple_of(3)
        })
    }

    fn list(&mut self, depth: usize, favourite: usize) -> Code<Vec<usize>> {
        if depth == 0 {
            let Code(source, place) = Writer::place(if self.below(2) == 0 { favourite } else { self.below(10) });
            return code(source, move |state| {
                let place = place(state);
                state.lists[place].clone()
            });
        }
        let shallower = self.below(depth);
        let (Code(left, first), Code(right, second)) =
            (self.list(depth - 1, favourite), self.list(shallower, favourite));
        match self.below(5) {
            0 => {
                code(format!("pushed({left}, len({right}))"), move |state| match (first(state), second(state).len()) {
                    (xs, _) if xs.len() > 5 => xs[3..].to_vec(),
                    (xs, x) => [xs, vec![x]].concat(),
                })
            }
            1 => code(format!("turned({left})"), move |state| {
                let xs = first(state);
                [&xs[1..], &xs[..1]].concat()
            }),
            2 => code(format!("added({left}, {right})"), move |state| {
                let mut xs = first(state);
                xs[0] = (xs[0] + second(state)[0]) % 100;
                xs
            }),
            3 => code(format!("[{left}[0] + len({right}) for _ in 0..1]"), move |state| {
                vec![first(state)[0] + second(state).len(); 2]
            }),
            _ => {
                let Code(test, holds) = self.test(0, favourite);
                code(format!("(if {test} {{ {left} }} else {{ {right} }})"), move |state| match holds(state) {
                    true => first(state),
                    false => second(state),
                })
            }
        }
    }

    fn statement(&mut self, depth: usize, is_in_loop: bool) -> Code<Exit> {
        let (favourite, size) = (self.below(10), self.below(3));
        let (Code(target, place), Code(list, value)) = (Writer::place(favourite), self.list(size, favourite));
        let Code(test, holds) = self.test(size / 2, favourite);
        let assign = move |state: &mut State, list: Vec<usize>| {
            let place = place(state);
            state.lists[place] = list;
            Exit::Next
        };
        match self.below(if depth == 0 { 5 } else { 9 }) {
            0 => code("i = 1 - i".to_owned(), |state| {
                state.i = 1 - state.i;
                Exit::Next
            }),
            1 if is_in_loop => {
                let word = ["break", "continue"][size % 2];
                code(format!("if {test} {{ {word} }}"), move |state| match holds(state) {
                    true if word == "break" => Exit::Break,
                    true => Exit::Continue,
                    false => Exit::Next,
                })
            }
            5 => {
                let Code(body, run) = self.block(depth - 1, is_in_loop);
                code(format!("if {test} {{ {body} }}"), move |state| if holds(state) { run(state) } else { Exit::Next })
            }
            6 => {
                let Code(body, run) = self.block(depth - 1, true);
                code(format!("for _ in {list} {{ {body} }}"), move |state| {
                    _ = value(state).iter().any(|_| run(state) == Exit::Break);
                    Exit::Next
                })
            }
            7 => {
                let Code(body, run) = self.block(depth - 1, true);
                let source = format!("if true {{ var n = 0; while ({test}) and n < 2 {{ n += 1; {body} }} }}");
                code(source, move |state| {
                    _ = (0..2).any(|_| !holds(state) || run(state) == Exit::Break);
                    Exit::Next
                })
            }
            8 => {
                let Code(body, run) = self.block(depth - 1, is_in_loop);
                let source =
                    format!("if true {{ var row = {list}; row[0] = 7; if true {{ {body} }}; {target} = row }}");
                code(source, move |state| {
                    let row = [&[7], &value(state)[1..]].concat();
                    match run(state) {
                        Exit::Next => assign(state, row),
                        jump => jump,
                    }
                })
            }
            _ => code(format!("{target} = {list}"), move |state| {
                let list = value(state);
                assign(state, list)
            }),
        }
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) -> Code<Exit> {
        let steps: Vec<_> = (0..=self.below(3) + depth).map(|_| self.statement(depth, is_in_loop)).collect();
        let source = steps.iter().map(|step| step.0.as_str()).collect::<Vec<_>>().join("; ");
        code(source, move |state| {
            steps.iter().map(|step| step.1(state)).find(|exit| *exit != Exit::Next).unwrap_or(Exit::Next)
        })
    }
}

#[test]
fn a_change_in_place_is_never_seen() {
    let (mut source, mut expected) = (PRELUDE.to_owned(), Vec::new());
    for seed in 0..200 {
        let mut writer = Writer(Xoshiro256PlusPlus::seed_from_u64(seed));
        let Code(body, run) = writer.block(2, false);
        // What is not in the result dies at its last use.
        let results = [(); 2].map(|()| RESULTS[writer.below(RESULTS.len())]);
        let function = format!(
            "fn case{seed}(start) {{
               var (i, a, b, t) = (start, fresh(0), fresh(1), (p: fresh(2), q: fresh(3)))
               var (g, m) = ([fresh(4), fresh(5)], [(0, 0): fresh(6), (1, 0): fresh(7)])
               {body}
               [{}, {}]
             }}\n",
            results[0].0, results[1].0
        );
        source += &format!("{function}for start in 0..1 {{ print(case{seed}(start)) }}\n");
        for i in 0..2 {
            let mut state = State { lists: std::array::from_fn(|n| vec![n, n + 1]), i };
            run(&mut state);
            let lists = results.iter().flat_map(|(_, places)| *places).map(|place| &state.lists[*place]);
            expected.push((format!("{:?}", lists.collect::<Vec<_>>()), function.clone()));
        }
    }
    let printed = run_on_both(&source).succeeds();
    assert_eq!(printed.lines().count(), expected.len());
    for (line, (wanted, function)) in printed.lines().zip(expected) {
        assert_eq!(line, wanted, "{function}");
    }
}

#[test]
fn an_error_at_the_prompt_leaves_variables_as_they_were() {
    let lines = "var (xs, s) = ([[k] for k in 1..2], set(1..2))
                 for k in 0..99_999 { xs[0] ++= [k]; xs = xs[..<2]; s |= {k,}; assert k < 99_999 }
                 (xs, s)\n";
    assert_eq!(Folder::new().nimply_with_input(&["-i"], lines).stdout, "([[1], [2]], {1, 2})\n");
}
