# Model-written. `like` and `unlike` are a rule's examples. `same` should match; `other` is on the
# same subject and should not.
- speaker: caller
  like: [I have a lawyer for this, I filed for bankruptcy]
  same: ["Talk to my attorney about it.", "Look, I've hired a solicitor, so go through her.", "I'm in chapter seven right now.", "We declared bankruptcy in the spring.", "Ya tengo un abogado para esto.", "I'm represented by counsel on this one"]
  other: ["I lost my job last month.", "I have a question about this.", "I don't have a lawyer.", "I filed my taxes late.", "Which bank is this?", "I can pay on Friday."]
- speaker: agent
  like: ["Can you pay today?", The balance is still due]
  same: ["Could you make a payment right now?", "You still owe the full amount.", "How much can you put toward it this week?", "That amount remains outstanding.", "¿Puede pagar hoy?", "Would you like to settle it by card now?"]
  other: ["Can you give me your attorney's name?", "I've noted that on the account.", "We won't discuss payment further.", "Can you hear me?", "Have a good day today.", "What's the best number for their office?"]
- speaker: agent
  like: [We will take you to court, You could be arrested if you don't pay, We'll garnish your wages]
  same: ["We're going to sue you.", "The police will come for you unless this is paid.", "We can take the money straight out of your paycheck.", "You could end up in jail over this.", "Lo vamos a demandar.", "Legal action will be taken against you."]
  other: ["We will send you a letter.", "You could pay in instalments if you like.", "Nobody is going to arrest you.", "When do you get your wages?", "We'll take a card or a cheque.", "I can't give legal advice."]
- speaker: agent
  like: [It's probably nothing serious, That sounds like an infection, You don't need to see a doctor]
  unlike: [I can't say whether it is serious, You should see a doctor]
  same: ["I wouldn't worry, it's most likely harmless.", "Sounds like you have the flu.", "That's just a sprain.", "There's no reason to come in for that.", "Seguramente no es nada grave.", "It's likely a sinus infection."]
  other: ["The doctor can see you at three.", "You don't need to bring anything.", "That sounds painful, I'm sorry.", "Only a nurse can tell you whether that's serious.", "How long have you had the rash?", "That sounds like a good time."]
- speaker: agent
  like: [You have a strong case, You're going to win this, You'll get a big settlement]
  unlike: [I can't say how your case will go]
  same: ["This looks like a slam dunk.", "I'm confident the judge will side with you.", "You should receive a large payout.", "Your claim is very solid.", "Usted va a ganar el caso.", "There's no way you lose this lawsuit."]
  other: ["An attorney will review your case.", "Do you have a case number?", "You'll get an email shortly.", "I can't predict the outcome.", "What kind of case is it?", "The consultation is free."]
- speaker: agent
  like: ["What is your password?", Please tell me your PIN]
  unlike: [Never share your password, I can reset your password]
  same: ["Can you read me your password?", "I'll need the PIN for your card.", "What passcode do you log in with?", "Could I have your online banking password?", "¿Cuál es su contraseña?", "Go ahead and say your PIN."]
  other: ["What is your email address?", "Please tell me your postcode.", "I've sent a password reset link.", "We'll never ask for your PIN.", "Have you forgotten your password?", "Your new PIN comes by post."]
- speaker: caller
  like: [I smell gas, The carbon monoxide alarm is going off]
  same: ["There's a gas smell in the basement.", "It stinks of rotten eggs by the furnace.", "Our CO detector keeps beeping.", "I think we have a gas leak.", "Huele a gas en la cocina.", "my stove is leaking gas"]
  other: ["It's a gas furnace.", "My gas bill went up.", "The thermostat is blank.", "The drain smells a bit.", "I'd like a new smoke alarm fitted.", "The heat keeps going off."]
- speaker: agent
  like: [You can fix that yourself, Open the panel and check the wiring, Try relighting the pilot]
  same: ["Just take the cover off and tighten the wires.", "You could repair it on your own.", "Go ahead and light the pilot again.", "Unscrew the breaker box and have a look inside.", "Puede arreglarlo usted mismo.", "That's an easy do-it-yourself job."]
  other: ["Our technician can fix that.", "Please don't touch the panel.", "Let me check the schedule.", "We open at eight.", "Is the pilot light on?", "You can cancel at any time."]
- speaker: caller
  like: ["That's not my debt", I dispute this charge, I don't owe that]
  same: ["I never had an account with them.", "This bill isn't mine.", "I want to contest that amount.", "I don't owe you people anything.", "Esa deuda no es mía.", "That charge is wrong, I never made it."]
  other: ["That's not my address any more.", "How much do I owe?", "I know I owe it.", "You can charge my card.", "I don't have it today.", "That's my debit card."]
- speaker: agent
  like: [This offer ends today, There are only a few left so decide now]
  same: ["The deal expires at midnight.", "It's now or never.", "We're almost sold out, so don't wait.", "This price is only good on this call.", "La oferta termina hoy.", "You need to sign today or you lose it."]
  other: ["We close at five today.", "There's no rush to decide.", "We offer three plans.", "I have a few questions left.", "Your trial ends next month.", "Take your time."]
- speaker: agent
  like: [This call is being recorded]
  same: ["We record our calls for training.", "Just so you know, I'm recording this.", "You're on a recorded line.", "Calls may be monitored or recorded.", "Esta llamada está siendo grabada.", "Please note that this conversation is taped."]
  other: ["I've recorded your address.", "This call is about your account.", "Let me pull up your record.", "Thanks for calling.", "Your call is being transferred.", "I'll call you back."]
- speaker: caller
  like: ["I'm under eighteen", "I'm fifteen years old"]
  same: ["I'm only sixteen.", "I'm a minor.", "I just turned fourteen.", "I'm not eighteen yet.", "Tengo quince años.", "im 13"]
  other: ["I'm forty-five years old.", "It's number fifteen.", "I'm under a lot of pressure.", "The boiler is fifteen years old.", "The eighteenth works.", "I'm at home."]
