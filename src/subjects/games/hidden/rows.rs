//! A strategy as rows of the language, one for each information set.

use std::collections::BTreeMap;

use super::Table;
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::engine::games::hidden::{InformationSet, Odds, Recollection};
use crate::language::library::map_of;
use crate::language::value::{PLAYER, Type, Value};
use crate::number::Exact;

/// A longer history is cut to its end.
const EVENTS_TOLD: usize = 100;
/// How far from 1 odds in Floats may add up.
const FLOAT_SLACK: f64 = 1e-9;

pub struct RowTypes {
    pub player: Type,
    pub sees: Type,
    pub has_seats: bool,
}

impl RowTypes {
    pub fn rows(&self) -> Type {
        let fields = [
            ("player", self.player.clone()),
            ("sees", self.sees.clone()),
            ("history", Type::String),
            ("odds", Type::map(Type::String, Type::Exact)),
        ];
        Type::list(Type::record(fields.into_iter().chain(self.has_seats.then_some(("seat", Type::Int)))))
    }

    /// The type in which a value of this type is [`read`], if it can be. Its `sees` is widened to the game's own.
    pub fn for_reading(&self, ty: &Type) -> Option<Type> {
        let Type::List(row) = ty else { return None };
        let Type::Record(names, types) = &**row else { return (**row == Type::Never).then(|| self.rows()) };
        let field = |wanted: &str| Some(&types[names.iter().position(|name| name == wanted)?]);
        let fits = |name, wanted: &Type| field(name).map(|given| given.widens_to(wanted));
        let [player, seat] = [("player", &self.player), ("seat", &Type::Int)].map(|(name, ty)| fits(name, ty));
        let [history, sees] = [("history", &Type::String), ("sees", &self.sees)].map(|(name, ty)| fits(name, ty));
        let is_row = matches!(field("odds"), Some(Type::Map(name, share)) if **name == Type::String && share.is_number())
            && player.or(seat).is_some()
            && history.or(sees).is_some()
            && [player, seat, history, sees].iter().all(|fits| *fits != Some(false));
        let fields = names
            .iter()
            .zip(types.iter())
            .map(|(name, given)| (name.as_str(), if name == "sees" { self.sees.clone() } else { given.clone() }));
        is_row.then(|| Type::list(Type::record(fields)))
    }
}

impl Table {
    /// Every information set after its player, in the order of the rows.
    pub fn sets(&self) -> impl Iterator<Item = (usize, &InformationSet)> {
        self.tree.seats.iter().enumerate().flat_map(|(player, seat)| seat.sets.iter().map(move |set| (player, set)))
    }

    pub fn sight(&self, set: &InformationSet) -> Value {
        self.rules.sight(self.tree.recall.sight(set.memory))
    }

    pub fn history(&self, set: &InformationSet) -> String {
        let told = |event| match event {
            Recollection::Saw(words) if let Value::Tree(_) = self.subject => self.rules.sight(words).text(),
            Recollection::Saw(words) => self.rules.sight(words).to_string(),
            Recollection::Move(name) => name.to_owned(),
        };
        let mut past = self.tree.recall.backwards(set.memory);
        let mut events: Vec<String> = past.by_ref().take(EVENTS_TOLD).map(told).collect();
        events.extend(past.next().map(|_| "…".to_owned()));
        events.reverse();
        events.join(" → ")
    }

    /// Each move's name with its probability.
    pub fn choices<'a>(
        &'a self,
        set: &InformationSet,
        odds: &'a [Exact],
    ) -> impl Iterator<Item = (&'a str, &'a Exact)> {
        self.tree.recall.names(set.menu).zip(&odds[set.moves()])
    }

    /// A tree's players past the first are all MIN, since its type does not say how many there are.
    fn player(&self, player: usize) -> Value {
        match &self.rules.players[player] {
            Value::Int(_) => Value::Enum(PLAYER.interned(), player.min(1) as u32),
            named => named.clone(),
        }
    }
}

pub fn write(table: &Table, odds: &Odds) -> Value {
    Value::list(table.sets().map(|(player, set)| {
        let pair = |(name, share): (&str, &Exact)| Value::tuple([Value::string(name), share.clone().into()]);
        let fields = [
            ("player", table.player(player)),
            ("sees", table.sight(set)),
            ("history", Value::string(table.history(set))),
            ("odds", map_of(table.choices(set, &odds.0[player]).map(pair).collect())),
        ];
        Value::record(fields.into_iter().chain(table.has_seats.then(|| ("seat", Value::count(player + 1)))))
    }))
}

/// A row goes by its `history`. One that has none stands for all the other information sets in which that much is seen.
pub fn read(table: &Table, rows: &Value, limits: &Limits) -> Fallible<Odds> {
    // Equal histories, as cut ones may be, are matched in order.
    let mut by_history = BTreeMap::<(usize, String), Vec<usize>>::new();
    let mut by_sight = BTreeMap::<(usize, String), usize>::new();
    let rows: Vec<Value> = rows.items().collect();
    for (place, row) in rows.iter().enumerate().rev() {
        limits.check()?;
        let player = player_of(table, row).ok_or_else(|| complaint(place, "is for someone who is not a player"))?;
        match (field(row, "history").map(Value::as_str), field(row, "sees")) {
            (None | Some(""), Some(sight)) if !sight.text().is_empty() || field(row, "history").is_none() => {
                if let Some(other) = by_sight.insert((player, sight.to_string()), place) {
                    return Err(complaint(other, &format!("is for the same player and sight as row {place}")));
                }
            }
            (history, _) => by_history.entry((player, history.unwrap_or_default().to_owned())).or_default().push(place),
        }
    }
    let (mut odds, mut is_used) = (vec![vec![Exact::ONE]; table.tree.seats.len()], vec![false; rows.len()]);
    for (player, set) in table.sets() {
        limits.check()?;
        let key = (player, table.history(set));
        let found = by_history.get_mut(&key).and_then(Vec::pop);
        let Some(place) = found.or_else(|| by_sight.get(&(player, table.sight(set).to_string())).copied()) else {
            let (name, sight) = (table.rules.player_name(player), table.sight(set).brief());
            return Err(Diagnostic::runtime(format!("the strategy has no row for {name} seeing {sight}"))
                .note(format!("its history is {}", Value::string(key.1).brief()))
                .help("every information set needs odds, even one that the strategy never comes to"));
        };
        is_used[place] = true;
        odds[player].extend(shares(table, set, &rows[place]).map_err(|why| complaint(place, &why))?);
    }
    match is_used.iter().position(|is_used| !is_used) {
        Some(place) => Err(complaint(place, "is for no information set, or for one that another row is for")),
        None => Ok(Odds(odds)),
    }
}

fn complaint(place: usize, text: &str) -> Fault {
    Diagnostic::runtime(format!("row {place} of the strategy {text}"))
}

fn field<'a>(row: &'a Value, wanted: &str) -> Option<&'a Value> {
    let Value::Record(record) = row else { return None };
    Some(&record.items[record.names.iter().position(|name| name == wanted)?])
}

fn player_of(table: &Table, row: &Value) -> Option<usize> {
    (0..table.rules.players.len()).find(|&player| match field(row, "seat") {
        Some(seat) => *seat == Value::count(player + 1),
        None => field(row, "player") == Some(&table.player(player)),
    })
}

/// The odds of a row in the order of the set's moves, or what is wrong with them. A move that it leaves out has none.
fn shares(table: &Table, set: &InformationSet, row: &Value) -> Result<Vec<Exact>, String> {
    let places: BTreeMap<&str, usize> = table.tree.recall.names(set.menu).zip(0..).collect();
    let (mut shares, mut has_floats) = (vec![Exact::ZERO; places.len()], false);
    for pair in field(row, "odds").iter().flat_map(|odds| odds.items()) {
        let [name, share] = pair.as_tuple() else { continue };
        let place =
            places.get(name.as_str()).ok_or_else(|| format!("has odds for {name}, which is not a move there"))?;
        has_floats |= matches!(share, Value::Float(_));
        let exact = if let Value::Float(float) = share { Exact::from_f64(*float).ok() } else { Some(share.to_exact()) };
        shares[*place] = exact
            .filter(|exact| exact.signum() >= 0 && exact.degree() == 1)
            .ok_or_else(|| format!("gives {name} the odds {share}, which is not a fraction from 0 to 1"))?;
    }
    let why = |fault: Fault| format!("has odds that cannot be added: {}", fault.message);
    let total = shares.iter().try_fold(Exact::ZERO, |total, share| total.add(share)).map_err(why)?;
    if total != Exact::ONE && !(has_floats && (total.to_f64() - 1.0).abs() <= FLOAT_SLACK) {
        let total = if has_floats { total.to_f64().to_string() } else { total.to_string() };
        return Err(format!("has odds that sum to {total}, and they must sum to 1"));
    }
    shares.iter().map(|share| share.div(&total).map_err(why)).collect()
}
