//! Answers a GraphQL query from a JSON graph: only the fields asked for, and every array as a paged connection.

use graphql_parser::query::{
    self, Definition, Document, Field, OperationDefinition, Selection, SelectionSet, TypeCondition,
};
use serde_json::{Map, Value, json};

pub struct Query<'a> {
    document: Document<'a, &'a str>,
    request: &'a Value,
}

/// Resolves a field that depends on its arguments. If it returns `None`, the field is read from the graph.
pub type Resolve<'a> = &'a dyn Fn(&Value, &str, &Value) -> Option<Result<Value, String>>;

impl<'a> Query<'a> {
    pub fn parse(request: &'a Value) -> Self {
        Self {
            document: query::parse_query(request["query"].as_str().unwrap()).unwrap(),
            request,
        }
    }

    /// The error is the name of what was not found.
    pub fn answer(&self, resolve: Resolve) -> Result<Value, String> {
        let chosen = self
            .document
            .definitions
            .iter()
            .find_map(|definition| match definition {
                Definition::Operation(OperationDefinition::Query(operation))
                    if operation.name == self.request["operationName"].as_str() =>
                {
                    Some(operation)
                }
                _ => None,
            });
        self.select(
            &json!({}),
            &chosen.expect("the operation exists").selection_set,
            resolve,
        )
    }

    fn select(
        &self,
        node: &Value,
        set: &SelectionSet<'a, &'a str>,
        resolve: Resolve,
    ) -> Result<Value, String> {
        match node {
            Value::Array(nodes) => {
                return nodes
                    .iter()
                    .map(|node| self.select(node, set, resolve))
                    .collect();
            }
            Value::Object(_) => {}
            leaf => return Ok(leaf.clone()),
        }
        let mut chosen = Map::new();
        for selection in &set.items {
            let inner = match selection {
                Selection::Field(field) => {
                    chosen.insert(
                        field.alias.unwrap_or(field.name).to_owned(),
                        self.field(node, field, resolve)?,
                    );
                    continue;
                }
                Selection::InlineFragment(fragment) => match fragment.type_condition {
                    Some(TypeCondition::On(kind)) if node["__typename"] != kind => continue,
                    _ => &fragment.selection_set,
                },
                Selection::FragmentSpread(spread) => self.fragment(spread.fragment_name),
            };
            chosen.extend(
                self.select(node, inner, resolve)?
                    .as_object()
                    .unwrap()
                    .clone(),
            );
        }
        Ok(chosen.into())
    }

    fn fragment(&self, name: &str) -> &SelectionSet<'a, &'a str> {
        let named = self
            .document
            .definitions
            .iter()
            .find_map(|definition| match definition {
                Definition::Fragment(fragment) if fragment.name == name => {
                    Some(&fragment.selection_set)
                }
                _ => None,
            });
        named.expect("the fragment exists")
    }

    fn field(
        &self,
        node: &Value,
        field: &Field<'a, &'a str>,
        resolve: Resolve,
    ) -> Result<Value, String> {
        let arguments: Value = field
            .arguments
            .iter()
            .map(|(name, value)| (*name, self.value(value)))
            .collect();
        let resolved = resolve(node, field.name, &arguments).transpose()?;
        let value = resolved
            .as_ref()
            .or(node.get(field.name))
            .unwrap_or_else(|| panic!("no field {}", field.name));
        let all = match value.as_array() {
            Some(all) if field.name != "nodes" => all,
            _ => return self.select(value, &field.selection_set, resolve),
        };
        let first = arguments["first"]
            .as_u64()
            .filter(|first| (1..=100).contains(first))
            .expect("`first` is 1 to 100");
        let size = node["pageSize"]
            .as_u64()
            .map_or(first, |max_size| max_size.min(first)) as usize;
        // A cursor names an entry, so it stays valid when the list changes.
        let cursor = |node: &Value| format!("after:{}", node["id"]);
        let start = arguments["after"].as_str().map_or(0, |after| {
            all.iter().position(|entry| cursor(entry) == after).unwrap() + 1
        });
        let nodes = &all[start..all.len().min(start + size)];
        let page =
            json!({"hasNextPage": start + size < all.len(), "endCursor": nodes.last().map(cursor)});
        self.select(
            &json!({"totalCount": all.len(), "pageInfo": page, "nodes": nodes}),
            &field.selection_set,
            resolve,
        )
    }

    fn value(&self, value: &query::Value<'a, &'a str>) -> Value {
        match value {
            query::Value::Variable(name) => self.request["variables"][name].clone(),
            query::Value::Int(number) => number.as_i64().into(),
            query::Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| (*name, self.value(value)))
                .collect(),
            other => other.to_string().into(),
        }
    }
}
