# The web pages.

page-sign-in = To sign in, open the link that `nodgate serve` printed, or have an admin make one with `nodgate user link NAME`.
page-link-used = That link was already used, or has expired. Get a new one with `link` in a direct chat with the bot, or with `nodgate user link NAME`.
page-sign-in-title = Sign in
page-sign-in-oidc = Continue with single sign-on
page-name = User name
page-password = Password
sign-in-wrong = That name or password is wrong.
sign-in-stale = That sign-in did not begin in this browser, or took too long. Start again.
sign-in-unavailable = The sign-in provider did not sign you in: { $cause }. Try again, or have an admin check [sign_in].
sign-in-unknown = You are known there, but have no access here. An admin can give `--sso { $address }` to `nodgate user add` or, if you are a user already, to `nodgate user set`.
page-foreign = That request came from another site, so it was refused.
page-file-unknown = There is no such file in your chat.
page-message-size = A message needs some text, and can have at most { $kilobytes } KB.
page-home = Back to the chat
page-sign-out = Sign out
page-welcome = What do you want done?
page-welcome-more = Describe it, and the planner will propose tasks for you to confirm. Send /help for the commands.
page-show-card = Show its card
page-message = Message
page-placeholder = Describe a change, or type /help
page-send = Send
page-typing = The planner is thinking…
page-offline = Not connected. Trying again; if you were signed out, reload the page.
page-unsent = That did not reach nodgate. Try again.
