//! Derives that carry the doc comments of Flitsmith's hardware into its Verilog. They expect the
//! prelude of `flitsmith-hdl` in scope.

use proc_macro::TokenStream;
use proc_macro2::TokenTree;
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Error, Expr, ExprLit, Field, Lit, Meta};

/// The lines of a doc comment, each with its line end.
fn doc_comment(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                Some(text.value().trim().to_string() + "\n")
            }
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}

fn is_named(field: &Field, name: &str) -> bool {
    field.ident.as_ref().is_some_and(|ident| ident == name)
}

fn mentions(field: &Field, names: &[&str]) -> bool {
    let is_one =
        |token| matches!(token, TokenTree::Ident(ident) if names.iter().any(|name| ident == name));
    field.ty.to_token_stream().into_iter().any(is_one)
}

/// The fields that Rust-HDL sees.
fn fields(input: &DeriveInput) -> Vec<&Field> {
    let Data::Struct(data) = &input.data else { return Vec::new() };
    let is_plain =
        |field: &Field| field.ident.as_ref().is_none_or(|it| it.to_string().starts_with('_'));
    data.fields.iter().filter(|field| !is_plain(field)).collect()
}

/// Makes the doc comments of a module or of a bundle of ports known to the emitter. A port without one
/// does not compile.
///
/// A module that is one of several variants has its ports in the field `io`, and dereferences to that.
#[proc_macro_derive(Documented)]
pub fn documented(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    let (name, text, fields) = (&input.ident, doc_comment(&input.attrs), fields(&input));
    let (generics, arguments, _) = input.generics.split_for_impl();
    let lacks_doc = |field: &&&Field| {
        mentions(field, &["In", "Out", "Assertion"])
            && !is_named(field, "clock")
            && doc_comment(&field.attrs).is_empty()
    };
    if let Some(field) = fields.iter().find(lacks_doc) {
        return Error::new_spanned(field, "give this port a doc comment").to_compile_error().into();
    }
    let outward =
        fields.iter().filter(|field| !mentions(field, &["Local", "Reg", "Const", "About"]));
    let docs = outward.map(|field| {
        let (name, kind, text) = (&field.ident, &field.ty, doc_comment(&field.attrs));
        quote!(Doc { name: stringify!(#name), text: #text, inner: <#kind as Documented>::MEMBERS })
    });
    let docs = quote!(&[#(#docs),*]);
    if !fields.iter().any(|field| is_named(field, "about")) {
        return quote!(impl #generics Documented for #name #arguments {
            const MEMBERS: &'static [Doc] = #docs;
        })
        .into();
    }
    let shared = fields.iter().find(|field| is_named(field, "io")).map(|Field { ty, .. }| {
        quote! {
            impl #generics std::ops::Deref for #name #arguments {
                type Target = #ty;
                fn deref(&self) -> &#ty { &self.io }
            }
            impl #generics std::ops::DerefMut for #name #arguments {
                fn deref_mut(&mut self) -> &mut #ty { &mut self.io }
            }
        }
    });
    quote! {
        impl #generics Documented for #name #arguments {}
        impl #generics Described for #name #arguments {
            const TEXT: &'static str = #text;
            const FIELDS: &'static [Doc] = #docs;
        }
        #shared
    }
    .into()
}

/// Makes a struct the ports that the variants of a module have in common. They count as the module's
/// own, with no prefix to their names.
#[proc_macro_derive(SharedPorts)]
pub fn shared_ports(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    let (name, fields) = (&input.ident, fields(&input));
    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    quote! {
        impl Logic for #name {
            fn update(&mut self) {}
        }
        impl block::Block for #name {
            fn connect_all(&mut self) {}
            fn update_all(&mut self) { #(self.#names.update_all();)* }
            fn has_changed(&self) -> bool { #(self.#names.has_changed())||* }
            fn accept(&self, _name: &str, probe: &mut dyn probe::Probe) {
                #(self.#names.accept(stringify!(#names), probe);)*
            }
        }
    }
    .into()
}
