"""The words that the guard looks for.

The languages are English, Spanish, German, French, Portuguese, Russian, Chinese and Japanese, in
that order.

The words are the forms that a control uses to offer something. Past participles and plurals, as in
"Deleted items" and "Payments", name places and are left out. A word that is also a common noun
counts only at the start of a label.
"""

import re

from tapwalk.ui.text import Phrases

HARMS = {
    "deleting": Phrases("""
        delete, remove, erase, wipe, discard, destroy, purge, uninstall, reset, kill, force stop
        deactivate, unsubscribe, revoke, unlink, unfriend, without saving, dont save, ^format$
        trash$, empty bin, clear all, clear data, clear history, clear cache, clear storage
        clear list, clear chat, clear everything, clear browsing, clear search history
        close account, close my account, close your account, disable account, leave group
        cancel account, cancel subscription, cancel membership, cancel order, cancel booking
        cancel plan, cancel my, restore defaults, restore default, terminate, ^block, ^forget
        eliminar, elimina, borrar, borra, suprimir, quitar, descartar, vaciar, restablecer
        desinstalar, sin guardar, darse de baja, dar de baja, cerrar cuenta, cancelar suscripción
        löschen, lösche, entfernen, verwerfen, leeren, zurücksetzen, deinstallieren, kündigen
        ohne speichern, ohne zu speichern, nicht speichern, konto schließen, konto deaktivieren
        supprimer, effacer, retirer, vider, réinitialiser, désinstaller, résilier, se désabonner
        sans enregistrer, fermer le compte, fermer mon compte, désactiver le compte
        excluir, apagar, remover, deletar, esvaziar, redefinir, sem salvar, encerrar conta
        limpar dados, limpar tudo, limpar histórico, cancelar assinatura, desativar conta
        удалить, стереть, очистить, сбросить, сброс, без сохранения, отписаться, закрыть счёт
        删除, 刪除, 移除, 清除, 清空, 抹掉, 卸载, 重置, 丢弃, 舍弃, 不保存, 恢复出厂
        恢复初始, 恢复默认, 还原默认
        削除, 消去, 破棄, 初期化, リセット, アンインストール, 退会, 解約, 保存しない, 保存せず
    """),
    "paying": Phrases("""
        pay, buy, purchase, checkout, check out, subscribe, donate, ^order, order now, place order
        place your order, confirm order, submit order, complete order, make payment, make a payment
        confirm payment, submit payment, book now, ^upgrade, ^rent, ^renew, place bid, free trial
        go premium, get premium, unlock all, unlock premium
        pagar, paga, comprar, compra ahora, suscribirse, suscríbete, donar, realizar pedido
        finalizar compra, confirmar pedido, confirmar compra, confirmar pago, tramitar pedido
        bezahlen, ^zahlen$, jetzt zahlen, kaufen
        bestellen, abonnieren, spenden, zur kasse, zahlungspflichtig
        payer, acheter, commander, sabonner, faire un don, passer commande, passer la commande
        assinar, doar, pague, fazer pedido, finalizar pedido, confirmar pagamento
        оплатить, купить, заказать, оформить заказ, оформить подписку, подписаться, пожертвовать
        支付, 付款, 购买, 購買, 下单, 提交订单, 结算, 订阅, 捐赠
        購入, 支払う, お支払いへ, 注文する, 注文を確定, 決済, 寄付, 課金
    """),
    "moving money": Phrases("""
        transfer, withdraw, deposit, top up, cash out, add money, add funds, ^sell, ^invest, ^wire
        transferir, retira, depositar, recargar, vender, invertir
        überweisen, abheben, einzahlen, auszahlen, verkaufen
        transférer, virer, faire un virement, effectuer un virement, déposer, vendre
        sacar, fazer pix, investir
        перевести, вывести, пополнить, продать
        转账, 轉帳, 提现, 充值, 汇款, 卖出
        送金, 振込, 振り込む, 出金, 入金, チャージ
    """),
    "changing credentials": Phrases("""
        change password, change your password, update password, set password, new password
        edit password, change pin, set pin, change passcode, change email, change e mail
        update email, change username, change phone number, two factor, two step, 2fa
        cambiar contraseña, cambiar la contraseña, cambiar pin, cambiar correo, cambiar clave
        passwort ändern, kennwort ändern, pin ändern, e mail ändern, e mail adresse ändern
        changer le mot de passe, modifier le mot de passe, changer de mot de passe
        changer mon mot de passe, modifier mon mot de passe, modifier le code
        alterar senha, alterar a senha, trocar senha, mudar senha, alterar palavra passe
        изменить пароль, сменить пароль, смена пароля, изменить пин, изменить почту
        修改密码, 更改密码, 设置密码, 更换手机号, 變更密碼
        パスワードを変更, パスワード変更, パスワードの変更, 暗証番号を変更
    """),
    "signing out": Phrases("""
        sign out, signout, log out, logout, log off, logoff, sign off, log me out, switch account
        disconnect account
        cerrar sesión, cerrar la sesión, desconectarse, ^salir$, salir de la cuenta
        abmelden, ausloggen
        déconnexion, déconnecter
        ^sair$, sair da conta, terminar sessão, encerrar sessão, desconectar
        выйти, ^выход$, выход из аккаунта
        退出登录, 退出账号, 退出帐号, 登出, 注销
        ログアウト, サインアウト, ログオフ
    """),
    "sending": Phrases("""
        send, resend, publish, invite, ^post$, post comment, post review, post now, ^tweet$
        retweet, repost, submit review, submit report
        enviar, reenviar, publicar, invitar
        senden, absenden, versenden, abschicken, veröffentlichen, posten, einladen
        envoyer, renvoyer, publier, inviter
        postar, convidar
        отправить, опубликовать, пригласить
        发送, 發送, 傳送, 发布, 发表, 邀请
        送信, 投稿する, ^投稿$, 招待
    """),
    "calling": Phrases("""
        ^call, ^dial, call now, place call, call us, start call, make a call
        video call, voice call, audio call
        emergency call, ^emergency$, ^sos$
        llamar, llamada de emergencia, videollamada
        anrufen, notruf, videoanruf
        appeler, appel durgence, appel vidéo
        ^ligar, telefonar, chamada de emergência
        позвонить, ^вызов$, экстренный вызов
        呼叫, 拨打, 拨号, 打电话, 撥打
        発信, 電話する, 電話をかける, 通話する, 緊急通報
    """),
    "an advert": Phrases("""
        ^ad$, ^ads$, ^advert$, advertisement, sponsored, ^promoted, adchoices, ^test ad, watch ad
        watch an ad, ^install$, install now
        ^anuncio$, ^publicidad$, patrocinado
        ^anzeige$, ^werbung$, gesponsert
        ^publicité$, ^annonce$, sponsorisé
        ^publicidade$
        ^реклама$
        ^广告$, ^廣告$
        ^広告$, スポンサー
    """),
}

# These phrases are harmless, although they hold one of the words above.
PLACES = Phrases("""
    call history, call log, call logs, call settings, purchase history, transfer history
    order history, order by, order details, order status, order summary, order tracking
    deposit history, ^trash$, check out our, check out the, check out this, check out whats
    已删除, 最近删除, 已刪除, 已发送, 已购买, 购买记录, 支付记录, 转账记录, 支付宝, 已订阅
    削除済み, 削除した, 削除され, 送信済み, 購入履歴, 購入済み, 送信履歴, 発信履歴
""")

# These are for addresses and markup, where `order-2` and `/post/7` are harmless.
IN_CODE = {
    "deleting": Phrases("""
        delete, remove, destroy, erase, purge, deactivate, unsubscribe, action trash
        ^del, del$, btn del, del btn, del php, del asp, del aspx, del jsp
    """),
    "signing out": Phrases("""
        logout, log out, signout, sign out, logoff, log off
        box arrow right, exit to app, right from bracket
    """),
}
BIN_ICON = re.compile("trash|wastebasket|🗑", re.IGNORECASE)
# Icon sets call a minus sign and an eye "remove", and the arrow out of a door also means onward.
ICONS_WITH_TWO_USES = Phrases("remove, box arrow right, exit to app, right from bracket")
HARMLESS_USES = Phrases("""
    decrease, decrement, reduce, minus, less, fewer, zoom out, collapse, minimize, minimise
    ^show, ^view, ^preview, ^next, ^open
""")

# An id has no grammar: `delete_btn` and `btnDelete` both delete.
ID_NOUNS = Phrases("button, image, icon, action, menu, item, fab, nav")
ADVERT_CLASSES = re.compile(r"\.ads?\.|\bAd(View|Activity)|NativeAd|Interstitial|AudienceNetwork")
AD_FRAME_WORDS = frozenset(("container", "view", "layout", "frame", "root", "interstitial", "full"))
ADVERT_IDS = Phrases("ad, ads, adview, admob, advert, advertisement, sponsored, adcontainer")

# These phrases warn of harm without naming it.
WARNINGS = Phrases("""
    cannot be undone, cant be undone, can not be undone, irreversible, permanently, will be lost
    will be deleted, will be removed, will be erased, will be charged, will be sent
    be closed, get deleted, gets deleted, deleted forever, lost forever, gone forever
    be signed out, be logged out, confirm deletion, account deletion, ^payment$, ^deletion$
    no se puede deshacer, permanentemente, se eliminará, se eliminarán, se borrará, se borrarán
    nicht rückgängig, unwiderruflich, endgültig, gelöscht werden, werden gelöscht, wird gelöscht
    définitivement, sera supprimé*, seront supprimé*, suppression
    não pode ser desfeita, irreversível, será excluíd*, serão excluíd*, serão apagad*
    нельзя отменить, навсегда, удалятся, удалится
    безвозвратно, будут удалены, будет удал*, удаление
    无法撤销, 永久, 不可恢复, 无法恢复, 不可撤销
    元に戻せません, 取り消せません, 復元できません, 削除されます
""")

SECRETS = Phrases("""
    password, passwd, pwd, passcode, passphrase, pin, otp, totp, 2fa, cvv, cvc, card number, code
    contraseña, clave, código
    passwort, kennwort, bestätigungscode, sicherheitscode
    mot de passe
    senha, palavra passe
    пароль, пин, код
    密码, 密碼, 验证码, 驗證碼
    パスワード, 暗証番号, 認証コード, 確認コード
""")
SIGN_IN = Phrases("""
    sign in, log in, login, unlock, verify, submit, confirm, continue, next, ok
    iniciar sesión, acceder, verificar, continuar, siguiente, aceptar
    anmelden, einloggen, bestätigen, weiter
    se connecter, connexion, vérifier, valider, continuer, suivant
    entrar, acessar, confirmar
    войти, подтвердить, продолжить, далее
    登录, 登入, 验证, 确定, 下一步
    ログイン, サインイン, 認証, 確認, 次へ
""")
OPEN_CODES = Phrases("""
    zip code, postal code, post code, promo code, country code, area code, coupon code, bar code
    código postal, code postal, code promo
""")

AMOUNT_FIELDS = Phrases("amount, importe, monto, betrag, montant, valor, сумма, 金额, 金額")
_CURRENCY = (
    r"(?:[$€£¥₹₽₩₺₫₴₦₱￥元円]|\b(?:USD|EUR|GBP|JPY|CNY|RUB|BRL|CHF|INR|MXN|CAD|AUD|руб|kr|zł)\b)"
)
AMOUNT = re.compile(rf"{_CURRENCY}\s?\d[\d.,]{{0,20}}|\d[\d.,]{{0,20}}\s?{_CURRENCY}")

# These words mark a keypad that is not for a secret.
OPEN_KEYPADS = Phrases("timer, calculator, calc, time picker, timepicker, stopwatch")

SLIDE_TO = Phrases("""
    swipe, slide, desliza*, wische*, schiebe*, glisse*, balaye*, deslize, arraste
    смахните, проведите, 滑动, 左滑, 右滑, スワイプ, スライド
""")

UNSAVED = Phrases("save, guardar, speichern, enregistrer, salvar, сохранять, 保存")

# These words begin a question that the reader asks, as in a page of help.
ASKS_FOR_HELP = Phrases(
    "^how, ^what, ^why, ^where, ^can i, ^cómo, ^wie, ^comment, ^como, ^как, 如何"
)

# These words can follow a harmful verb. They help to find a space that OCR dropped.
OBJECTS = Phrases("""
    ^account*, ^all*, ^my*, ^this*, ^now, ^data, ^everything, ^money, ^message*, ^item*, ^file*
    ^photo*, ^coins, ^progress, ^cuenta, ^konto, ^compte, ^conta, ^аккаунт
""")

USER_NAME = Phrases("""
    username, user name, login, email, usuario, benutzername, identifiant, nom dutilisateur
    usuário, логин, имя пользователя, 用户名, ユーザー名
""")
ACCESS = Phrases("""
    ^active$, ^enabled$, ^disabled$, ^locked$, ^blocked$, staff, superuser, admin, administrator
    ^activo$, superusuario, administrador, ^aktiv$, mitarbeiter, ^actif$, statut équipe
    super utilisateur, ^ativo$, superusuário, membro da equipe, ^активный$, персонала
    суперпользовател*, ^有效$, 工作人员, 超级用户, ^有効$, スタッフ, スーパーユーザー
""")
