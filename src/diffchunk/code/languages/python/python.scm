(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
((class_definition name: (_) @name superclasses: (_)? @bases) @definition.class (#set! members "public"))
((type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @type) @definition.type
  (#set! modifier "alias"))
(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name)]) @definition.variable
((assignment left: (attribute object: (identifier) @_object attribute: (_) @name) type: (_)? @type right: (_)? @value) @definition.attribute
  (#eq? @_object "self"))
((pattern_list (attribute object: (identifier) @_object attribute: (_) @name) @definition.attribute) (#eq? @_object "self"))

(decorated_definition) @wrapper
[(import_statement) (import_from_statement) (future_import_statement)] @import
(string) @literal
(comment) @comment
